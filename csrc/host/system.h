/* The operating system's own header, where the C library does not do. */
#ifndef HOST_SYSTEM_H
#define HOST_SYSTEM_H

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

#endif
