// SPDX-License-Identifier: GPL-2.0
/* The two ends of a socket. */
#include <net/af_unix.h>
#include <net/inet_sock.h>
#include <net/sock.h>

#include "decode/decode.h"
#include "decode/peek.h"
#include "decode/pseudo_files.h"

/* For an end that has no address. One that is not accepted yet has no inode either. */
static u8 add_nameless(struct kw_text *text, unsigned long sock)
{
	bool has_failed = false;
	unsigned long socket = KW_PEEK(struct sock, sock, sk_socket, &has_failed);

	kw_add_word(text, "socket");
	if (!socket)
		return has_failed ? KWITNESS_STATUS_FAULT : KWITNESS_STATUS_OK;
	return kw_add_inode(text, socket - offsetof(struct socket_alloc, socket) +
				  offsetof(struct socket_alloc, vfs_inode));
}

static u8 add_unix_end(struct kw_text *text, unsigned long sock)
{
	bool failed = false;
	unsigned long address = KW_PEEK(struct unix_sock, sock, addr, &failed);

	if (!address)
		return failed ? KWITNESS_STATUS_FAULT : add_nameless(text, sock);
	return kw_add_sockaddr(text, address + offsetof(struct unix_address, name),
			       (int)KW_PEEK(struct unix_address, address, len, &failed),
			       KWITNESS_OP_F_KERNEL);
}

static u8 add_unix(struct kw_text *text, unsigned long sock)
{
	bool has_failed = false;
	unsigned long peer = KW_PEEK(struct unix_sock, sock, peer, &has_failed);
	u8 status = has_failed ? KWITNESS_STATUS_FAULT : add_unix_end(text, sock);

	if (status || !peer)
		return status;
	kw_add_word(text, "->");
	status = add_unix_end(text, peer);
	/* A peer is freed as soon as it is let go. */
	smp_rmb();
	return KW_PEEK(struct unix_sock, sock, peer, &has_failed) == peer ?
	       status : KWITNESS_STATUS_UNAVAILABLE;
}

static u8 add_inet(struct kw_text *text, unsigned long sock, const struct sock_common *common)
{
	const void *local = &common->skc_rcv_saddr, *remote = &common->skc_daddr;
	bool is_ipv6 = common->skc_family == AF_INET6, has_failed = false;
	u16 port = common->skc_num;

#if IS_ENABLED(CONFIG_IPV6)
	if (is_ipv6) {
		local = &common->skc_v6_rcv_saddr;
		remote = &common->skc_v6_daddr;
	}
#else
	if (is_ipv6)
		return KWITNESS_STATUS_UNAVAILABLE;
#endif
	/* A closed socket has given its port back, but still knows it. */
	if (!port && common->skc_state == TCP_CLOSE)
		port = ntohs((__force __be16)KW_PEEK(struct inet_sock, sock, inet_sport,
						     &has_failed));
	if (has_failed)
		return KWITNESS_STATUS_FAULT;
	if (!port && !common->skc_dport)
		return add_nameless(text, sock);
	kw_add_endpoint(text, is_ipv6, local, 0, port);
	if (common->skc_dport) {
		kw_add_word(text, "->");
		kw_add_endpoint(text, is_ipv6, remote, 0, ntohs(common->skc_dport));
	}
	return KWITNESS_STATUS_OK;
}

u8 kw_add_socket(struct kw_text *text, unsigned long sock)
{
	struct sock_common common;

	if (kw_read_memory(&common, sock, sizeof(common), KWITNESS_OP_F_KERNEL))
		return KWITNESS_STATUS_FAULT;
	if (common.skc_family == AF_INET || common.skc_family == AF_INET6)
		return add_inet(text, sock, &common);
	if (common.skc_family == AF_UNSPEC || common.skc_family >= AF_MAX)
		return KWITNESS_STATUS_UNAVAILABLE;
	return common.skc_family == AF_UNIX ? add_unix(text, sock) : add_nameless(text, sock);
}
