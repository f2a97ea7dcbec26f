/* The version of libjfr, and the macro that marks the functions it exports. C99. Every other header
 * includes this one. */
#ifndef JFR_VERSION_H
#define JFR_VERSION_H

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-macro-*): this is C */

/* The version of these headers. */
#define JFR_VERSION_MAJOR 0
#define JFR_VERSION_MINOR 2
#define JFR_VERSION_PATCH 0
#define JFR_VERSION_STRING "0.2.0"
/* The version as one number to compare in #if: 1.2.3 is 10203. */
#define JFR_VERSION_NUMBER (JFR_VERSION_MAJOR * 10000 + JFR_VERSION_MINOR * 100 + JFR_VERSION_PATCH)

/* Marks a function that the shared libraries export. All others are hidden. */
#ifdef __GNUC__
#define JFR_API __attribute__((visibility("default")))
#else
#define JFR_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the version of the library that is loaded, such as "0.2.0". For a C program it may be
 * later than JFR_VERSION_STRING. Link with `jfr`. Signal-safe. */
JFR_API const char* jfr_version(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, cppcoreguidelines-macro-*) */

#endif
