/* Exports the functions that make a jfr_value, which are otherwise inline. */
#define JFR_VALUE_FUNCTION JFR_API
#include <jfr/recorder.h>
