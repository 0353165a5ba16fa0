// SPDX-License-Identifier: GPL-2.0
/* In a file that makes no std::string, clang only declares the class. CALLER has no DWARF. */
#include <string>

void declared(const std::string &brief, std::string lengthy, int last);

#ifdef CALLER
int main()
{
	declared("tea", "a string that is too long to be short", 42);
}
#else
void declared(const std::string &brief, std::string lengthy, int last)
{
	asm volatile("" : : "r"(&brief), "r"(&lengthy), "r"(last) : "memory");
}
#endif
