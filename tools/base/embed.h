/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_EMBED_H
#define KW_EMBED_H

/* Makes the file at @path, from the top folder, a string. tool.mk has its object depend on it. */
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char (name)[] __attribute__((visibility("hidden")))

#endif
