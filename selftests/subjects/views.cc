// SPDX-License-Identifier: GPL-2.0
/* C++'s strings know their length. */
#include <string>
#include <string_view>

__attribute__((noipa)) size_t measure(std::string_view view, const std::string &owned)
{
	return view.size() + owned.size();
}

int main()
{
	return measure(std::string_view("public|private", 6), std::string("ab\0cd", 5)) != 11;
}
