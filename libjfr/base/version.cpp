// Reports the version of the library that is loaded.
#include <jfr/version.h>

const char* jfr_version() { return JFR_VERSION_STRING; }
