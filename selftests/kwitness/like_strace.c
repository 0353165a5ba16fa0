// SPDX-License-Identifier: GPL-2.0
/* Traces one run of a program with both kwitness and strace, and compares each call's words. */
#include <ctype.h>

#include "lib/test.h"

#define MAX_CALLS 4096
#define MAX_WORDS 512
/* What is found inside a struct or an array has this before it. */
#define INNER '{'

struct call {
	const char *name, *line;
	const char *words[MAX_WORDS];
	size_t nr_words;
};

struct calls {
	struct call *items;
	size_t count;
};

static void add_word(struct call *call, int depth, const char *start, size_t length)
{
	if (call->nr_words < MAX_WORDS)
		call->words[call->nr_words++] = text("%c%.*s", depth ? INNER : ' ',
						     (int)length, start);
}

/* The two cut at different lengths, and escape differently; strace does so to all random bytes. */
static const char *take_string(struct call *call, int depth, const char *start)
{
	const char *end = start + 1;

	for (; *end && *end != '"'; end++)
		end += *end == '\\';
	if (end[1] != '.' && strcmp(call->name, "getrandom") != 0 &&
	    !memchr(start, '\\', end - start))
		add_word(call, depth, start + 1, end - start - 1);
	return end + !!*end;
}

/* strace has no addresses for a socket unless it asks netlink, and ends a deleted path sooner. */
static const char *take_path(struct call *call, int depth, const char *start)
{
	size_t length = strcspn(start + 1, " >");
	bool is_cwd = !isdigit(start[-1]);

	if (!is_cwd && (start[1] == '/' || start[1] == 'p' || start[1] == 'a'))
		add_word(call, depth, start + 1, length);
	for (start += length; *start && (*start != '>' || start[-1] == '-'); start++)
		;
	return start;
}

/* Names of constants, modes, addresses, strings, and the paths of descriptors. */
static void take_words(struct call *call, const char *at)
{
	for (int depth = 0; *at;) {
		size_t length = strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		if (*at == '"') {
			at = take_string(call, depth, at);
		} else if (*at == '<' && at[-1] != ' ' && at[-1] != '<') {
			at = take_path(call, depth, at) + 1;
		} else if (!strncmp(at, "/*", 2)) {
			at = strstr(at, "*/") + 2;
		} else if (!strncmp(at, "0x", 2) || islower(*at)) {
			at += strspn(at, "0123456789abcdefghijklmnopqrstuvwxyz_");
		} else if (!strncmp(at, "127.", 4)) {
			add_word(call, 1, at, strspn(at, "0123456789."));
			at += strspn(at, "0123456789.:");
		} else {
			if (length > 2 && (!isdigit(*at) || (*at == '0' && at[1] != '0')))
				add_word(call, depth, at, length);
			at += length ?: 1;
		}
	}
}

/* In our file, @id comes before each call of the wanted task. For strace's it is NULL. */
static struct calls read_calls(const char *path, const char *id)
{
	struct calls calls = { .items = calloc(MAX_CALLS, sizeof(struct call)) };
	char *rest = slurp(path);

	for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
		char *start = id ? strstr(line, id) : line, *open = strchr(line, '(');
		struct call *call = &calls.items[calls.count];

		if (!start || !open || *line == '-' || *line == '+' || calls.count == MAX_CALLS)
			continue;
		start += id ? strlen(id) : 0;
		/* The duration is ours alone. */
		if (id && strstr(open, ") = "))
			*strrchr(line, ' ') = '\0';
		*call = (struct call) { strndup(start, open - start), .line = start };
		take_words(call, open);
		/* What strace does before it runs the program is in our trace only. */
		calls.count += calls.count || !strcmp(call->name, "execve");
	}
	return calls;
}

static bool has_word(const struct call *call, const char *word)
{
	for (size_t i = 0; i < call->nr_words; i++)
		if (!strcmp(call->words[i] + 1, word) ||
		    /* In a set, strace leaves SIG out. */
		    (!strncmp(word, "SIG", 3) && !strcmp(call->words[i] + 1, word + 3)))
			return true;
	return false;
}

static bool is_among(const char *word, const char *list)
{
	return strstr(list, text(" %s ", word));
}

/* All that we show must be in strace's line; and we must show all that it has outside structs. */
static bool agree(const struct call *ours, const struct call *theirs)
{
	/* These stand for 0, or name what we show as a number. */
	static const char only_theirs[] = " NULL IPPROTO_IP AT_STATX_SYNC_AS_STAT ARCH_SET_FS ";
	/* strace has other names for these, and joins no buffers. */
	static const char only_ours[] = " SIGRT_0 SIGRT_1 ";
	bool is_gathered = strstr(theirs->line, "iov_base");

	/* Here strace shows a name as a number, and a buffer that was never filled. */
	if (strstr(theirs->line, "TCP_CONGESTION"))
		return has_word(ours, "reno");
	if (strstr(theirs->line, "MSG_TRUNC"))
		return strstr(ours->line, "<unavailable>");
	for (size_t i = 0; i < ours->nr_words; i++) {
		const char *word = ours->words[i] + 1;

		if (!has_word(theirs, word) && !is_among(word, only_ours) &&
		    !(is_gathered && strstr(ours->line, text("\"%s\"", word))))
			return false;
	}
	for (size_t i = 0; i < theirs->nr_words; i++)
		if (*theirs->words[i] != INNER && !has_word(ours, theirs->words[i] + 1) &&
		    !is_among(theirs->words[i] + 1, only_theirs))
			return false;
	return true;
}

static const char *strace(void)
{
	if (exists(test_file("strace")))
		return text("env LD_LIBRARY_PATH=%s %s", test_folder(), test_file("strace"));
	return exists("/usr/bin/strace") ? "strace" : NULL;
}

/* Returns how many different system calls had words to compare. */
static size_t compare(struct __test_metadata *_metadata, const char *command)
{
	const char *script = text("rm -f theirs.*; %s -y -s 512 -ff -o theirs %s", strace(),
				  command);
	const char *id, *seen = " ";
	struct run *run = TOOL("trace", "-o", "ours", "syscall:*", "--", "sh", "-c", script);
	struct calls ours, theirs;
	size_t count = 0;

	EXPECT_END(run, 0, " 0 lost; 0 missed");
	id = shell("ls theirs.* | cut -d. -f2 | sort -n | head -1 | tr -d '\n'");
	ours = read_calls("ours", text("/%s ", id));
	theirs = read_calls(text("theirs.%s", id), NULL);
	EXPECT_EQ(theirs.count, ours.count);
	for (size_t i = 0; i < theirs.count && i < ours.count; i++) {
		const struct call *a = &ours.items[i], *b = &theirs.items[i];

		ASSERT_STREQ(b->name + (*b->name == '_'), a->name);
		EXPECT_TRUE(agree(a, b))
			TH_LOG("\n%.600s\n%.600s", a->line, b->line);
		if (!a->nr_words || is_among(a->name, seen))
			continue;
		seen = text("%s%s ", seen, a->name);
		count++;
	}
	return count;
}

TEST(the_common_calls)
{
	SKIP_UNLESS(strace(), "strace is not installed");
	enter_own_network();
	EXPECT_GE(compare(_metadata, test_file("everycall")), 80);
}

TEST(a_shell_script)
{
	SKIP_UNLESS(strace(), "strace is not installed");
	enter_own_network();
	write_text("script", "trap : TERM; exec 3<>a; echo hi >&3; read x <a; cd /; [ -d etc ]\n"
			     "umask 077; kill -0 $$; echo /e*/h* >/dev/null\n"
			     "exec ls -l /etc >&3\n");
	EXPECT_GE(compare(_metadata, "sh script"), 12);
}

TEST_HARNESS_MAIN
