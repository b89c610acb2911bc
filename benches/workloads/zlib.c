// Compresses standard input at every level, and expands it again.
#include <stdio.h>
#include <string.h>

typedef unsigned long Size;
int compress2(char *to, Size *length, const char *from, Size size, int level);
int uncompress(char *to, Size *length, const char *from, Size size);
Size crc32(Size crc, const char *bytes, unsigned size), adler32(Size sum, const char *bytes, unsigned size);

static char plain[2000003], packed[2 * sizeof plain], again[sizeof plain];

int main(void) {
  Size size = fread(plain, 1, sizeof plain, stdin);
  for (int level = 0; level < 10; level++) {
    Size short_size = sizeof packed, long_size = size;
    if (compress2(packed, &short_size, plain, size, level) || uncompress(again, &long_size, packed, short_size)) return 1;
    printf("%lu %lx %lx\n", short_size, crc32(0, packed, short_size), adler32(1, packed, short_size));
    if (memcmp(plain, again, size)) return 1;
  }
}
