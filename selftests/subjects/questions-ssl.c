// SPDX-License-Identifier: GPL-2.0
/* Has the names and the prototypes of OpenSSL's library. A write takes all but the last byte. */
#include <string.h>

int SSL_write(void *connection, const void *buffer, int size)
{
	return size - 1;
}

int SSL_read(void *connection, void *buffer, int size)
{
	memcpy(buffer, "200 OK, and more", sizeof("200 OK, and more"));
	return size > 6 ? 6 : -1;
}

int SSL_write_ex(void *connection, const void *buffer, size_t size, size_t *written)
{
	*written = size - 1;
	return 1;
}

int SSL_read_ex(void *connection, void *buffer, size_t size, size_t *got)
{
	memcpy(buffer, "body, and more", sizeof("body, and more"));
	*got = 4;
	return 1;
}
