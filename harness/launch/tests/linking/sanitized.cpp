// It calls nothing, since a file that only includes twinrun may still hold code that tasks run.
#include <twinrun/run.hpp>

int main() {}
