// SPDX-License-Identifier: GPL-2.0
/* The addresses of sockets, as inet_ntop() and ss write them. */
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/minmax.h>
#include <linux/socket.h>
#include <linux/un.h>

#include "arch/memory.h"
#include "decode/decode.h"

#define IPV6_GROUPS 8

void kw_add_ipv4(struct kw_text *text, const u8 *bytes)
{
	int i;

	for (i = 0; i < 4; i++) {
		if (i)
			kw_add_char(text, '.');
		kw_add_number(text, bytes[i], 10);
	}
}

static u16 group_at(const u8 *bytes, long index)
{
	return bytes[2 * index] << 8 | bytes[2 * index + 1];
}

/* Finds the first of the longest runs of zero groups. One group alone is no run. */
static int find_zeros(const u8 *bytes, int *first)
{
	int i, run = 0, longest = 1;

	*first = IPV6_GROUPS;
	for (i = 0; i < IPV6_GROUPS; i++) {
		run = group_at(bytes, i) ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			*first = i + 1 - run;
		}
	}
	return longest;
}

void kw_add_ipv6(struct kw_text *text, const u8 *bytes)
{
	int i, first, count = find_zeros(bytes, &first);

	if (!first && (count == 6 || (count == 5 && group_at(bytes, 5) == 0xffff))) {
		kw_add_word(text, count == 6 ? "::" : "::ffff:");
		kw_add_ipv4(text, bytes + 12);
		return;
	}
	for (i = 0; i < IPV6_GROUPS; i++) {
		if (i == first) {
			kw_add_word(text, "::");
			i += count - 1;
			continue;
		}
		if (i && i != first + count)
			kw_add_char(text, ':');
		kw_add_number(text, group_at(bytes, i), 16);
	}
}

void kw_add_endpoint(struct kw_text *text, bool is_ipv6, const u8 *bytes, u32 scope, u16 port)
{
	if (is_ipv6) {
		kw_add_char(text, '[');
		kw_add_ipv6(text, bytes);
		if (scope) {
			kw_add_char(text, '%');
			kw_add_number(text, scope, 10);
		}
		kw_add_char(text, ']');
	} else {
		kw_add_ipv4(text, bytes);
	}
	kw_add_char(text, ':');
	kw_add_number(text, port, 10);
}

static u8 add_inet(struct kw_text *text, bool is_ipv6, unsigned long address, s64 length, u16 flags)
{
	/* The kernel also takes the older sockaddr_in6, which ends before the scope. */
	const s64 least = is_ipv6 ? offsetof(struct sockaddr_in6, sin6_scope_id) :
				    offsetof(struct sockaddr_in, sin_zero);
	bool has_scope = is_ipv6 && (length < 0 || length >= (s64)sizeof(struct sockaddr_in6));
	union {
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} in;

	if (length >= 0 && length < least)
		return KWITNESS_STATUS_UNAVAILABLE;
	if (kw_read_memory(&in, address, has_scope ? sizeof(in.v6) : least, flags))
		return KWITNESS_STATUS_FAULT;
	kw_add_endpoint(text, is_ipv6, is_ipv6 ? in.v6.sin6_addr.s6_addr : (u8 *)&in.v4.sin_addr,
			has_scope ? in.v6.sin6_scope_id : 0, ntohs(in.v4.sin_port));
	return KWITNESS_STATUS_OK;
}

/* A path ends at its NUL, but an abstract name only where its length says. */
static u8 add_unix(struct kw_text *text, unsigned long address, s64 length, u16 flags)
{
	char name[UNIX_PATH_MAX];
	long i, count = UNIX_PATH_MAX;
	bool ignored;

	if (kw_read_memory(name, address, 1, flags))
		return KWITNESS_STATUS_FAULT;
	if (length < 0) {
		count = kw_read_string(name + 1, address + 1, count - 1, flags, &ignored);
		if (count++ < 0)
			return KWITNESS_STATUS_FAULT;
	} else {
		count = min_t(s64, length, count);
		if (kw_read_memory(name, address, count, flags))
			return KWITNESS_STATUS_FAULT;
	}
	kw_add_char(text, name[0] ?: '@');
	for (i = 1; i < count && (name[i] || !name[0]); i++)
		kw_add_char(text, name[i]);
	return KWITNESS_STATUS_OK;
}

u8 kw_add_sockaddr(struct kw_text *text, unsigned long address, s64 length, u16 flags)
{
	sa_family_t family;
	const s64 header = sizeof(family);

	if (length >= 0 && length < header)
		return KWITNESS_STATUS_UNAVAILABLE;
	if (kw_read_memory(&family, address, header, flags))
		return KWITNESS_STATUS_FAULT;
	if (family == AF_INET || family == AF_INET6)
		return add_inet(text, family == AF_INET6, address, length, flags);
	if (family == AF_UNIX && length != header)
		return add_unix(text, address + header, length < 0 ? -1 : length - header, flags);

	kw_add_word(text, "AF_");
	if (family == AF_UNSPEC || family == AF_UNIX)
		kw_add_word(text, family == AF_UNIX ? "UNIX" : "UNSPEC");
	else if (family == AF_NETLINK || family == AF_PACKET)
		kw_add_word(text, family == AF_NETLINK ? "NETLINK" : "PACKET");
	else
		kw_add_number(text, family, 10);
	return KWITNESS_STATUS_OK;
}
