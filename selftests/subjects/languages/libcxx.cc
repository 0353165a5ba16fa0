// SPDX-License-Identifier: GPL-2.0
/* Debian has libc++ only for its own machine. With these, its headers are enough for any. */
#include <string>

template class std::basic_string<char>;
template class std::basic_string<wchar_t>;
