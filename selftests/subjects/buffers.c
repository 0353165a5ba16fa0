// SPDX-License-Identifier: GPL-2.0
/* Text that ends where a length says, and not at a NUL. */
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static const char text[] = "public|private";

struct token {
	const char *text;
	size_t len;
};

struct range {
	const char *begin, *end;
};

TRACED int counted(const char *buf, size_t len)
{
	return 0;
}

TRACED int by_name(const char *key, int flags, unsigned int key_len)
{
	return 0;
}

TRACED int bounded(const char *a, const char *b, size_t n)
{
	return 0;
}

TRACED int terminated(const char *name, int flags)
{
	return 0;
}

TRACED int in_structs(const struct token *token, const struct range *range)
{
	return 0;
}

/* A failure leaves the upper half of the register clear. */
TRACED int fill(char *to, int size)
{
	if (size < 4)
		return -1;
	memcpy(to, "ab\0cd", 4);
	return 4;
}

int main(void)
{
	struct sockaddr_in address = { AF_INET, htons(80), { htonl(INADDR_LOOPBACK) } };
	int null = open("/dev/null", O_WRONLY);
	char room[] = "stale bytes";

	counted(text, 6);
	counted("ab\0cd", 5);
	counted(NULL, 0);
	by_name(text, 0, 3);
	bounded(text, text, 2);
	terminated(text, 2);
	in_structs(&(struct token) { text, 6 }, &(struct range) { text, text + 6 });
	fill(room, 0);
	fill(room, sizeof(room));
	return write(null, text, 6) != 6 || write(null, "ab\0cd", 5) != 5 ||
	       !connect(null, (struct sockaddr *)&address, sizeof(address));
}
