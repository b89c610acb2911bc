// The source of loops.ll: clang -O1 -Xclang -disable-llvm-passes -g -fno-discard-value-names -S -emit-llvm,
// then opt -passes=sroa -S.

long triangle(const int *cells, int n) {
  long sum = 0;
  for (int row = 0; row < n; row++)
    for (int column = 0; column <= row; column++)
      sum += *cells++;
  return sum;
}

int find(const int *sorted, unsigned length, int key) {
  unsigned low = 0, high = length;
  while (low < high) {
    unsigned middle = low + (high - low) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct buffer {
  char *bytes;
  unsigned length;
};

void clear(struct buffer *buffer) {
  for (unsigned i = 0; i < buffer->length; i++)
    buffer->bytes[i] = 0;
}
