// Runs the SQL on standard input.
#include <stdio.h>

int sqlite3_open(const char *name, void **database);
int sqlite3_exec(void *database, const char *sql, int (*row)(void *, int, char **, char **), void *data, char **error);

static int row(void *data, int count, char **values, char **names) {
  for (int i = 0; i < count; i++) printf("%s|", values[i] ? values[i] : "");
  return puts("") < 0;
}

int main(void) {
  static char sql[1 << 16];
  void *database;
  return !fread(sql, 1, sizeof sql - 1, stdin) || sqlite3_open(":memory:", &database) || sqlite3_exec(database, sql, row, NULL, NULL);
}
