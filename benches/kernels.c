// Loops for `benches/codegen --kernels`. Each line of output is a name, its CPU time and a checksum.
#include <stdio.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) void
enum { SIDE = 96, SIZE = SIDE * SIDE };
unsigned a[SIZE], b[SIZE], c[SIZE];

KERNEL axpy(unsigned *out, const unsigned *x, const unsigned *y, long n) {
  for (long i = 0; i < n * n; i++) out[i] += 3 * x[i] + y[i];
}

KERNEL stencil(unsigned *out, const unsigned *x, const unsigned *y, long n) {
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      out[i * n + j] += x[(i - 1) * n + j] + x[(i + 1) * n + j] + x[i * n + j - 1] + y[i * n + j + 1];
}

KERNEL transpose(unsigned *out, const unsigned *x, const unsigned *y, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) out[j * n + i] += x[i * n + j] ^ y[i];
}

KERNEL product(unsigned *out, const unsigned *x, const unsigned *y, long n) {
  for (long j = 0; j < n; j++) {
    unsigned sum = 0;
    for (long k = 0; k < n; k++) sum += x[k] * y[k * n + j];
    out[j] += sum;
  }
}

static void measure(const char *name, void (*volatile kernel)(unsigned *, const unsigned *, const unsigned *, long)) {
  clock_t start = clock();
  for (int round = 0; round < 10000; round++) kernel(a, b, c, SIDE);
  long spent = clock() - start;
  unsigned checksum = 0;
  for (int i = 0; i < SIZE; i++) checksum = checksum * 31 + a[i];
  printf("%s %ld %u\n", name, spent, checksum);
}

int main(void) {
  for (unsigned i = 0; i < SIZE; i++) b[i] = i * 2654435761u, c[i] = i * i + 7;
  measure("axpy", axpy), measure("stencil", stencil), measure("transpose", transpose), measure("product", product);
}
