/* A PKCS #11 module whose token is the folder HBSM4_TOKEN. It keeps sessions and fills buffers.
 * Whatever needs a key is done by the process of process.h. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cryptoki.h"
#include "process.h"

#define SIGNATURE_BYTES 0x80000001UL /* objects.py's attribute */
#define TAG(number) (0x80000010UL + (number))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PAD(field, text) (memset(field, ' ', sizeof(field)), memcpy(field, text, sizeof(text) - 1))

enum {
    KEY,
    MECHANISM,
    HEDGE,
    CONTEXT,
    DATA,
    SIGNATURE
};
enum {
    SLOT = 0,
    MAX_SESSIONS = 256,
    MAX_CONTEXT_BYTES = 255
};

typedef struct {
    word object, type, length, value[];
} fact;

typedef struct {
    FILE *request; /* NULL unless it has begun */
    word signature_bytes;
} operation;

typedef struct {
    bool is_open;
    word flags, *found, found_count, found_next;
    operation signing, verifying;
} session;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized, is_logged_in;
static session sessions[MAX_SESSIONS];
static answer listing; /* the status, whether a login is needed, and the facts */

static void unlock(const int *held)
{
    (void)held;
    pthread_mutex_unlock(&mutex);
}

/* Each call holds the one lock until it returns. */
#define LOCK() __attribute__((cleanup(unlock), unused)) const int held = pthread_mutex_lock(&mutex)
#define REQUIRE(condition, status) \
    do {                           \
        if (!(condition)) {        \
            return status;         \
        }                          \
    } while (0)
#define TRY(call)                            \
    do {                                     \
        word failure = (call);               \
        REQUIRE(failure == CKR_OK, failure); \
    } while (0)
#define ENTER() \
    LOCK();     \
    REQUIRE(is_initialized, CKR_CRYPTOKI_NOT_INITIALIZED)
#define ENTER_SLOT(slot) \
    ENTER();             \
    REQUIRE((slot) == SLOT, CKR_SLOT_ID_INVALID)
#define ENTER_SESSION(handle)                                              \
    ENTER();                                                               \
    REQUIRE((handle) - 1 < MAX_SESSIONS && sessions[(handle) - 1].is_open, \
            CKR_SESSION_HANDLE_INVALID);                                   \
    session *own = &sessions[(handle) - 1]

/* Objects. */

static word list_again(void)
{
    free(listing.words);
    word status = ask("list", tmpfile(), &listing);
    listing.count = status == CKR_OK ? listing.count : 0;
    return status;
}

/* The first, given NULL. */
static const fact *next_fact(const fact *at)
{
    size_t next =
        at ? (size_t)(at->value - listing.words) + (at->length + sizeof(word) - 1) / sizeof(word)
           : 2;
    return next < listing.count ? (const fact *)(listing.words + next) : NULL;
}

static const fact *fact_of(word object, word type)
{
    const fact *at = next_fact(NULL);
    while (at && (at->object != object || at->type != type)) {
        at = next_fact(at);
    }
    return at;
}

/* Another process may have made the key, and passed on its handle. */
static bool exists(word object)
{
    return fact_of(object, CKA_CLASS) || (list_again() == CKR_OK && fact_of(object, CKA_CLASS));
}

static word get_attributes(word handle, word object, ck_attribute *wanted, word count)
{
    ENTER_SESSION(handle);
    word status = CKR_OK;
    (void)own;
    REQUIRE(wanted || !count, CKR_ARGUMENTS_BAD);
    REQUIRE(exists(object), CKR_OBJECT_HANDLE_INVALID);
    for (ck_attribute *each = wanted; each < wanted + count; each++) {
        if (each->type == CKA_HSS_KEYS_REMAINING && each->value && fact_of(object, each->type)) {
            TRY(list_again()); /* others sign too */
        }
        const fact *known = fact_of(object, each->type);
        if (!known || (each->value && each->length < known->length)) {
            bool is_secret = each->type == CKA_VALUE && fact_of(object, CKA_SIGN);
            status = known       ? CKR_BUFFER_TOO_SMALL
                     : is_secret ? CKR_ATTRIBUTE_SENSITIVE
                                 : CKR_ATTRIBUTE_TYPE_INVALID;
            each->length = UNAVAILABLE;
            continue;
        }
        each->length = known->length;
        if (each->value) {
            memcpy(each->value, known->value, known->length);
        }
    }
    return status;
}

static bool matches(word object, const ck_attribute *wanted, word count)
{
    for (const ck_attribute *each = wanted; each < wanted + count; each++) {
        const fact *known = fact_of(object, each->type);
        REQUIRE(known && known->length == each->length, false);
        REQUIRE(!known->length ||
                    (each->value && !memcmp(known->value, each->value, known->length)),
                false);
    }
    return true;
}

static word find_init(word handle, ck_attribute *wanted, word count)
{
    ENTER_SESSION(handle);
    REQUIRE(wanted || !count, CKR_ARGUMENTS_BAD);
    REQUIRE(!own->found, CKR_OPERATION_ACTIVE);
    TRY(list_again());
    REQUIRE(own->found = calloc(listing.count, sizeof(word)), CKR_HOST_MEMORY);
    own->found_count = own->found_next = 0;
    for (const fact *at = next_fact(NULL); at; at = next_fact(at)) {
        if (at->type == CKA_CLASS && matches(at->object, wanted, count)) {
            own->found[own->found_count++] = at->object;
        }
    }
    return CKR_OK;
}

static word find(word handle, word *objects, word room, word *count)
{
    ENTER_SESSION(handle);
    REQUIRE(objects && count, CKR_ARGUMENTS_BAD);
    REQUIRE(own->found, CKR_OPERATION_NOT_INITIALIZED);
    for (*count = 0; *count < room && own->found_next < own->found_count;) {
        objects[(*count)++] = own->found[own->found_next++];
    }
    return CKR_OK;
}

static word find_final(word handle)
{
    ENTER_SESSION(handle);
    REQUIRE(own->found, CKR_OPERATION_NOT_INITIALIZED);
    free(own->found);
    own->found = NULL;
    return CKR_OK;
}

static word generate(word handle, ck_mechanism *how, ck_attribute *of_public, word public_count,
                     ck_attribute *of_private, word private_count, word *public_key,
                     word *private_key)
{
    ENTER_SESSION(handle);
    REQUIRE(how && of_public && of_private && public_key && private_key, CKR_ARGUMENTS_BAD);
    REQUIRE(own->flags & CKF_RW_SESSION, CKR_SESSION_READ_ONLY);
    FILE *request = tmpfile();
    word made[2];
    put(request, TAG(MECHANISM), &how->type, sizeof(word));
    for (word i = 0; i < public_count + private_count; i++) {
        const ck_attribute *each = i < public_count ? &of_public[i] : &of_private[i - public_count];
        put(request, each->type, each->value, each->length);
    }
    TRY(ask_for_bytes("generate", request, made, sizeof made));
    *public_key = made[0];
    *private_key = made[1];
    return CKR_OK;
}

/* Signing and verifying. */

static word begin(operation *doing, const ck_mechanism *how, word key, word permission)
{
    REQUIRE(how, CKR_ARGUMENTS_BAD);
    REQUIRE(!doing->request, CKR_OPERATION_ACTIVE);
    REQUIRE(exists(key), CKR_KEY_HANDLE_INVALID);
    REQUIRE(fact_of(key, permission), CKR_KEY_FUNCTION_NOT_PERMITTED);
    const fact *allowed = fact_of(key, CKA_ALLOWED_MECHANISMS);
    const word *first = allowed->value, *last = first + allowed->length / sizeof(word) - 1;
    REQUIRE(how->type == *first || how->type == *last, CKR_MECHANISM_INVALID); /* one or two */
    const ck_sign_additional_context *more = how->length ? how->value : NULL;
    REQUIRE(!more || (how->type == CKM_SLH_DSA && how->length == sizeof *more &&
                      more->context_length <= MAX_CONTEXT_BYTES),
            CKR_MECHANISM_PARAM_INVALID);
    REQUIRE(doing->request = tmpfile(), CKR_DEVICE_ERROR);
    doing->signature_bytes = fact_of(key, SIGNATURE_BYTES)->value[0];
    put(doing->request, TAG(KEY), &key, sizeof key);
    put(doing->request, TAG(MECHANISM), &how->type, sizeof(word));
    if (more) {
        put(doing->request, TAG(HEDGE), &more->hedge, sizeof(word));
        put(doing->request, TAG(CONTEXT), more->context, more->context_length);
    }
    return CKR_OK;
}

static FILE *end(operation *doing)
{
    FILE *request = doing->request;
    doing->request = NULL;
    return request;
}

static void abandon(operation *doing)
{
    (void)(doing->request && fclose(end(doing)));
}

static word require_sound(operation *doing, bool is_sound)
{
    REQUIRE(doing->request, CKR_OPERATION_NOT_INITIALIZED);
    if (!is_sound) {
        abandon(doing);
    }
    return is_sound ? CKR_OK : CKR_ARGUMENTS_BAD;
}

static word add(operation *doing, const byte *data, word length)
{
    TRY(require_sound(doing, data || !length));
    put(doing->request, TAG(DATA), data, length);
    return CKR_OK;
}

static word sign_init(word handle, ck_mechanism *how, word key)
{
    ENTER_SESSION(handle);
    return begin(&own->signing, how, key, CKA_SIGN);
}

/* Only a call whose buffer is large enough signs, and so uses an index. */
static word sign(word handle, byte *data, word length, byte *signature, word *room)
{
    ENTER_SESSION(handle);
    TRY(require_sound(&own->signing, room));
    bool fits = signature && *room >= own->signing.signature_bytes;
    *room = own->signing.signature_bytes;
    REQUIRE(fits, signature ? CKR_BUFFER_TOO_SMALL : CKR_OK);
    TRY(add(&own->signing, data, length));
    return ask_for_bytes("sign", end(&own->signing), signature, *room);
}

static word sign_update(word handle, byte *data, word length)
{
    ENTER_SESSION(handle);
    return add(&own->signing, data, length);
}

static word sign_final(word handle, byte *signature, word *room)
{
    return sign(handle, NULL, 0, signature, room);
}

static word verify_init(word handle, ck_mechanism *how, word key)
{
    ENTER_SESSION(handle);
    return begin(&own->verifying, how, key, CKA_VERIFY);
}

static word verify(word handle, byte *data, word length, byte *signature, word signature_bytes)
{
    ENTER_SESSION(handle);
    TRY(add(&own->verifying, data, length));
    put(own->verifying.request, TAG(SIGNATURE), signature, signature_bytes);
    return ask_for_bytes("verify", end(&own->verifying), NULL, 0);
}

static word verify_update(word handle, byte *data, word length)
{
    ENTER_SESSION(handle);
    return add(&own->verifying, data, length);
}

static word verify_final(word handle, byte *signature, word signature_bytes)
{
    return verify(handle, NULL, 0, signature, signature_bytes);
}

/* Sessions. */

static void forget_pin(void)
{
    keep_pin((const byte *)"", 0);
    is_logged_in = false;
}

static word login(word handle, word user, byte *pin, word length)
{
    ENTER_SESSION(handle);
    (void)own;
    REQUIRE(user == CKU_USER, CKR_USER_TYPE_INVALID);
    REQUIRE(!is_logged_in, CKR_USER_ALREADY_LOGGED_IN);
    REQUIRE(pin && length <= MAX_PIN_BYTES && !memchr(pin, 0, length), CKR_PIN_INCORRECT);
    keep_pin(pin, length);
    word status = ask_for_bytes("login", tmpfile(), NULL, 0);
    is_logged_in = status == CKR_OK;
    if (!is_logged_in) {
        forget_pin();
    }
    return status;
}

static word logout(word handle)
{
    ENTER_SESSION(handle);
    (void)own;
    REQUIRE(is_logged_in, CKR_USER_NOT_LOGGED_IN);
    forget_pin();
    return CKR_OK;
}

static word open_session(word slot, word flags, void *application, void *notify, word *handle)
{
    ENTER_SLOT(slot);
    (void)application;
    (void)notify;
    REQUIRE(handle, CKR_ARGUMENTS_BAD);
    REQUIRE(folder(), CKR_TOKEN_NOT_PRESENT);
    for (word i = 0; i < MAX_SESSIONS; i++) {
        if (!sessions[i].is_open) {
            sessions[i] = (session){.is_open = true, .flags = flags};
            *handle = i + 1;
            return CKR_OK;
        }
    }
    return CKR_SESSION_COUNT;
}

/* NULL closes every one. The login ends with the last. */
static word close_sessions(const session *only)
{
    bool any_open = false;
    for (session *each = sessions; each < sessions + MAX_SESSIONS; each++) {
        if (!only || each == only) {
            abandon(&each->signing);
            abandon(&each->verifying);
            free(each->found);
            *each = (session){.is_open = false};
        }
        any_open |= each->is_open;
    }
    if (!any_open) {
        forget_pin();
    }
    return CKR_OK;
}

static word close_session(word handle)
{
    ENTER_SESSION(handle);
    return close_sessions(own);
}

static word close_all_sessions(word slot)
{
    ENTER_SLOT(slot);
    return close_sessions(NULL);
}

static word get_session_info(word handle, ck_session_info *info)
{
    ENTER_SESSION(handle);
    REQUIRE(info, CKR_ARGUMENTS_BAD);
    /* The states are: read-only, public and user; read-write, public and user. */
    *info = (ck_session_info){SLOT, (own->flags & CKF_RW_SESSION) + is_logged_in, own->flags, 0};
    return CKR_OK;
}

/* The library, its slot and its token. */

static word initialize(void *settings)
{
    LOCK();
    (void)settings; /* it has a lock of its own in any case */
    REQUIRE(!is_initialized, CKR_CRYPTOKI_ALREADY_INITIALIZED);
    is_initialized = true;
    return CKR_OK;
}

static word finalize(void *reserved)
{
    ENTER();
    REQUIRE(!reserved, CKR_ARGUMENTS_BAD);
    free(listing.words);
    listing = (answer){NULL, 0};
    is_initialized = false;
    return close_sessions(NULL);
}

static word get_info(ck_info *info)
{
    ENTER();
    REQUIRE(info, CKR_ARGUMENTS_BAD);
    *info = (ck_info){.cryptoki_version = {2, 40}};
    PAD(info->manufacturer, "hbsm4");
    PAD(info->description, "A folder of hbsm4's keys");
    return CKR_OK;
}

static word give_list(const word *all, word count, word *list, word *room)
{
    REQUIRE(room, CKR_ARGUMENTS_BAD);
    bool fits = list && *room >= count;
    *room = count;
    REQUIRE(fits, list ? CKR_BUFFER_TOO_SMALL : CKR_OK);
    memcpy(list, all, count * sizeof(word));
    return CKR_OK;
}

static word get_slot_list(byte with_token, word *list, word *room)
{
    ENTER();
    return give_list(&(word){SLOT}, !with_token || folder(), list, room);
}

static word get_slot_info(word slot, ck_slot_info *info)
{
    ENTER_SLOT(slot);
    REQUIRE(info, CKR_ARGUMENTS_BAD);
    *info = (ck_slot_info){.flags = CKF_REMOVABLE_DEVICE | (folder() ? CKF_TOKEN_PRESENT : 0)};
    PAD(info->description, "The folder that HBSM4_TOKEN names");
    PAD(info->manufacturer, "hbsm4");
    return CKR_OK;
}

static word get_token_info(word slot, ck_token_info *info)
{
    ENTER_SLOT(slot);
    REQUIRE(info, CKR_ARGUMENTS_BAD);
    TRY(listing.count ? CKR_OK : list_again());
    *info = (ck_token_info){.flags = CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED,
                            .max_sessions = MAX_SESSIONS,
                            .sessions = UNAVAILABLE,
                            .max_rw_sessions = MAX_SESSIONS,
                            .rw_sessions = UNAVAILABLE,
                            .max_pin = MAX_PIN_BYTES,
                            .min_pin = 1,
                            .memory = {UNAVAILABLE, UNAVAILABLE, UNAVAILABLE, UNAVAILABLE}};
    info->flags |= listing.words[1] ? CKF_LOGIN_REQUIRED : 0;
    PAD(info->label, "hbsm4");
    PAD(info->manufacturer, "hbsm4");
    PAD(info->model, "folder");
    PAD(info->serial, "1");
    PAD(info->time, "");
    return CKR_OK;
}

/* standard.py's: SLH-DSA, HSS, XMSS, XMSS^MT and ECDSA. Those that generate keys come first. */
static const word mechanisms[] = {0x2D,   0x4032, 0x4034, 0x4035, 0x1040, 0x2E,
                                  0x4033, 0x4036, 0x4037, 0x1041, 0x1044};
enum {
    GENERATING = 5,
    EC_GROUP = 0x104,
    P256_BITS = 256
};

static word get_mechanism_list(word slot, word *list, word *room)
{
    ENTER_SLOT(slot);
    return give_list(mechanisms, COUNT(mechanisms), list, room);
}

static word get_mechanism_info(word slot, word type, ck_mechanism_info *info)
{
    ENTER_SLOT(slot);
    REQUIRE(info, CKR_ARGUMENTS_BAD);
    for (size_t i = 0; i < COUNT(mechanisms); i++) {
        if (mechanisms[i] == type) {
            *info = (ck_mechanism_info){
                0, 0, i < GENERATING ? CKF_GENERATE_KEY_PAIR : CKF_SIGN_AND_VERIFY};
            if (type >> 4 == EC_GROUP) {
                *info = (ck_mechanism_info){P256_BITS, P256_BITS,
                                            info->flags | CKF_EC_NAMED_PRIME_CURVE};
            }
            return CKR_OK;
        }
    }
    return CKR_MECHANISM_INVALID;
}

static word unsupported(void)
{
    return CKR_FUNCTION_NOT_SUPPORTED;
}

word C_GetFunctionList(ck_function_list **list);

#define AT(place, function) [place] = (ck_function)(function)
static ck_function_list functions = {{2, 40},
                                     {AT(0, initialize),
                                      AT(1, finalize),
                                      AT(2, get_info),
                                      AT(3, C_GetFunctionList),
                                      AT(4, get_slot_list),
                                      AT(5, get_slot_info),
                                      AT(6, get_token_info),
                                      AT(7, get_mechanism_list),
                                      AT(8, get_mechanism_info),
                                      AT(12, open_session),
                                      AT(13, close_session),
                                      AT(14, close_all_sessions),
                                      AT(15, get_session_info),
                                      AT(18, login),
                                      AT(19, logout),
                                      AT(24, get_attributes),
                                      AT(26, find_init),
                                      AT(27, find),
                                      AT(28, find_final),
                                      AT(42, sign_init),
                                      AT(43, sign),
                                      AT(44, sign_update),
                                      AT(45, sign_final),
                                      AT(48, verify_init),
                                      AT(49, verify),
                                      AT(50, verify_update),
                                      AT(51, verify_final),
                                      AT(59, generate)}};

word C_GetFunctionList(ck_function_list **list)
{
    LOCK();
    REQUIRE(list, CKR_ARGUMENTS_BAD);
    for (size_t i = 0; i < COUNT(functions.functions); i++) {
        if (!functions.functions[i]) {
            functions.functions[i] = (ck_function)unsupported;
        }
    }
    *list = &functions;
    return CKR_OK;
}
