#include <stdlib.h>

HBS_NORETURN void _exit(int status); /* NOLINT(*-reserved-identifier,cert-dcl*) */

void exit(int status)
{
    _exit(status);
}

void abort(void)
{
    _exit(EXIT_FAILURE);
}

int abs(int number)
{
    return number < 0 ? -number : number;
}
