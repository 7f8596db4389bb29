/* LMS on SHA-256, for the host. */
#define FUSED hbs_fused_lms_sha256
#define N 32
#include "hash/host/lms_sha256.h"
