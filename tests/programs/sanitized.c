/* A program for AddressSanitizer. With -DOWN_OPTIONS it gives that its own defaults. */
#include <stdio.h>

#ifdef OWN_OPTIONS
const char *__asan_default_options(void) { return "detect_leaks=0"; }
#endif

int main(void) { return puts("passed") < 0; }
