/* The part of PKCS #11 that module.c uses, as it is laid out on Unix. A word is a CK_ULONG. */
#ifndef HBSM4_CRYPTOKI_H
#define HBSM4_CRYPTOKI_H

typedef unsigned long word;
typedef unsigned char byte;

#define UNAVAILABLE (~0UL)

enum {
    CKR_OK = 0x0,
    CKR_HOST_MEMORY = 0x2,
    CKR_SLOT_ID_INVALID = 0x3,
    CKR_ARGUMENTS_BAD = 0x7,
    CKR_ATTRIBUTE_SENSITIVE = 0x11,
    CKR_ATTRIBUTE_TYPE_INVALID = 0x12,
    CKR_DEVICE_ERROR = 0x30,
    CKR_FUNCTION_NOT_SUPPORTED = 0x54,
    CKR_KEY_HANDLE_INVALID = 0x60,
    CKR_KEY_FUNCTION_NOT_PERMITTED = 0x68,
    CKR_MECHANISM_INVALID = 0x70,
    CKR_MECHANISM_PARAM_INVALID = 0x71,
    CKR_OBJECT_HANDLE_INVALID = 0x82,
    CKR_OPERATION_ACTIVE = 0x90,
    CKR_OPERATION_NOT_INITIALIZED = 0x91,
    CKR_PIN_INCORRECT = 0xA0,
    CKR_SESSION_COUNT = 0xB1,
    CKR_SESSION_HANDLE_INVALID = 0xB3,
    CKR_SESSION_READ_ONLY = 0xB5,
    CKR_TOKEN_NOT_PRESENT = 0xE0,
    CKR_USER_ALREADY_LOGGED_IN = 0x100,
    CKR_USER_NOT_LOGGED_IN = 0x101,
    CKR_USER_TYPE_INVALID = 0x103,
    CKR_BUFFER_TOO_SMALL = 0x150,
    CKR_CRYPTOKI_NOT_INITIALIZED = 0x190,
    CKR_CRYPTOKI_ALREADY_INITIALIZED = 0x191
};

enum {
    CKA_CLASS = 0x0,
    CKA_VALUE = 0x11,
    CKA_SIGN = 0x108,
    CKA_VERIFY = 0x10A,
    CKA_HSS_KEYS_REMAINING = 0x61C,
    CKA_ALLOWED_MECHANISMS = 0x40000600,
    CKM_SLH_DSA = 0x2E,
    CKU_USER = 1
};

enum {
    CKF_TOKEN_PRESENT = 0x1,
    CKF_REMOVABLE_DEVICE = 0x2,
    CKF_RW_SESSION = 0x2,
    CKF_LOGIN_REQUIRED = 0x4,
    CKF_USER_PIN_INITIALIZED = 0x8,
    CKF_TOKEN_INITIALIZED = 0x400,
    CKF_SIGN_AND_VERIFY = 0x2800,
    CKF_GENERATE_KEY_PAIR = 0x10000,
    CKF_EC_NAMED_PRIME_CURVE = 0x1900000 /* F_P, OID and UNCOMPRESS */
};

typedef struct {
    word type;
    void *value;
    word length;
} ck_attribute, ck_mechanism;

typedef struct {
    word hedge;
    byte *context;
    word context_length;
} ck_sign_additional_context;

typedef struct {
    byte cryptoki_version[2], manufacturer[32];
    word flags;
    byte description[32], version[2];
} ck_info;

typedef struct {
    byte description[64], manufacturer[32];
    word flags;
    byte versions[4];
} ck_slot_info;

typedef struct {
    byte label[32], manufacturer[32], model[16], serial[16];
    word flags, max_sessions, sessions, max_rw_sessions, rw_sessions, max_pin, min_pin, memory[4];
    byte versions[4], time[16];
} ck_token_info;

typedef struct {
    word slot, state, flags, device_error;
} ck_session_info;

typedef struct {
    word min_key_size, max_key_size, flags;
} ck_mechanism_info;

typedef void (*ck_function)(void);

typedef struct {
    byte version[2];
    ck_function functions[68]; /* those of version 2.40 */
} ck_function_list;

#endif
