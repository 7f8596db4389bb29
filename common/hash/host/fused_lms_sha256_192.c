/* LMS on SHA-256/192, for the host. */
#define FUSED hbs_fused_lms_sha256_192
#define N 24
#include "hash/host/lms_sha256.h"
