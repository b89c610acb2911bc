// Runs the Lua program on standard input.
#include <stdio.h>

void *luaL_newstate(void), luaL_openlibs(void *state);
int luaL_loadfilex(void *state, const char *file, const char *mode);
int lua_pcallk(void *state, int arguments, int results, int handler, long context, void *continuation);

int main(void) {
  void *state = luaL_newstate();
  luaL_openlibs(state);
  return luaL_loadfilex(state, NULL, NULL) || lua_pcallk(state, 0, 0, 0, 0, NULL);
}
