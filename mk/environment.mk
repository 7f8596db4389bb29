# The only environment variables that reach make from hbsm4, or reach any compiler. They say where
# programs and scratch files are. CPATH and its like would change the code, unseen by the caches.

ALLOWED_ENVIRONMENT := PATH HOME TMPDIR LD_LIBRARY_PATH LC_ALL XDG_CACHE_HOME \
    ZIG_GLOBAL_CACHE_DIR ZIG_LOCAL_CACHE_DIR SDKROOT DEVELOPER_DIR
