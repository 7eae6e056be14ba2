/* Loads, calls and unloads each library that it is given, so that they take turns at one address.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        long (*work)(void) = library ? (long (*)(void))dlsym(library, "work") : NULL;
        if (!work)
            return 1;
        printf("%ld\n", work());
        dlclose(library);
    }
    return 0;
}
