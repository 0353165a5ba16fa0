// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "core/symbols.h"
#include "frontends/debugfs/line.h"
#include "frontends/debugfs/scan.h"

/* isspace() would take a byte of UTF-8 for one. */
#define SPACES " \t\r\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
/* Room for "arg128" and its NUL. */
#define DEFAULT_NAME_SIZE 8

static char *take_word(char **rest)
{
	char *word = *rest + strspn(*rest, SPACES), *end = word + strcspn(word, SPACES);

	*rest = end + !!*end;
	*end = '\0';
	return word;
}

static unsigned int count_words(const char *text)
{
	unsigned int count = 0;

	for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES), count++)
		text += strcspn(text, SPACES);
	return count;
}

static int copy_name(struct kw_line *line, const char *at, size_t length, bool is_group, char *to)
{
	size_t i;

	if (length >= KW_MAX_NAME)
		return kw_mistake(&line->mistake, at, "a name may be 63 bytes long at most");
	for (i = 0; i < length; i++)
		if (!(isascii(at[i]) && isalnum(at[i]) && (i || !isdigit(at[i]))) && at[i] != '_' &&
		    !(is_group && at[i] == '-'))
			return kw_mistake(&line->mistake, at + i,
					  "a name has letters, digits and _, and no digit first");
	strscpy(to, at, length + 1);
	return 0;
}

/* [GROUP/][NAME] */
static int parse_name(struct kw_line *line, const char *at)
{
	const char *slash = strchr(at, '/') ?: strchr(at, '.'), *name = slash ? slash + 1 : at;

	line->name_at = at;
	if (slash == at || !*at)
		return kw_mistake(&line->mistake, at, "expected NAME or GROUP/NAME");
	return (slash ? copy_name(line, at, slash - at, true, line->group) : 0) ?:
	       copy_name(line, name, strlen(name), false, line->name);
}

/* p, r[MAXACTIVE] or t, and perhaps a colon and the name. */
static int parse_head(struct kw_line *line, const char *at)
{
	struct kw_definition *definition = line->definition;
	const char *start = at++;
	u64 max_calls;

	if (!strchr("prt", *start) || (*at && *at != ':' && !isdigit(*at)))
		return kw_mistake(&line->mistake, start, "a line starts with p:, r:, t: or -:");
	definition->kind = *start == 'p' ? KW_DEFINES_POINT :
			   *start == 'r' ? KW_DEFINES_CALL : KW_DEFINES_TRACEPOINT;
	if (isdigit(*at)) {
		if (*start != 'r')
			return kw_mistake(&line->mistake, at, "only r takes a number of calls");
		if (!kw_take_number(&at, &max_calls) || !max_calls || max_calls > KW_MAX_CALLS)
			return kw_mistake(&line->mistake, start + 1,
					  "the number of calls at once is 1 to 65536");
		definition->max_calls = max_calls;
	}
	line->name_at = start;
	if (kw_take(&at, ":"))
		return parse_name(line, at);
	return *at ? kw_mistake(&line->mistake, at, "expected :NAME") : 0;
}

/* Opening a device or a FIFO can do things, so the kind is looked at first. */
static struct file *open_program(const char *name)
{
	struct file *file = ERR_PTR(-ENOEXEC);
	struct path path;
	int err = kern_path(name, LOOKUP_FOLLOW, &path);

	if (err)
		return ERR_PTR(err);
	if (d_is_reg(path.dentry)) {
		err = path_permission(&path, MAY_READ);
		file = err ? ERR_PTR(err) :
			     dentry_open(&path, O_RDONLY | O_LARGEFILE, current_cred());
	}
	path_put(&path);
	return file;
}

/* PATH:OFFSET[(COUNTER)]. Nothing tells where it returns, so a function's callers are watched. */
static int parse_user_place(struct kw_line *line, char *word)
{
	bool is_call = line->definition->kind == KW_DEFINES_CALL;
	struct kw_user_place *place = &line->description.user;
	char *colon = strrchr(word, ':');
	const char *at = colon ? colon + 1 : word + strlen(word);
	struct file *file;

	if (!colon || !kw_take_number(&at, &place->offset))
		return kw_mistake(&line->mistake, at, "expected PATH:OFFSET, with a number");
	if (kw_take(&at, "(") && !(kw_take_number(&at, &place->semaphore) && kw_take(&at, ")")))
		return kw_mistake(&line->mistake, at,
				  "expected the offset of a reference counter, and then )");
	if (*at)
		return kw_mistake(&line->mistake, at, "expected a space");
	*colon = '\0';
	file = open_program(word);
	*colon = ':';
	if (IS_ERR(file))
		return kw_fail(&line->mistake, word, PTR_ERR(file),
			       file == ERR_PTR(-ENOENT) ? "there is no such file" :
			       file == ERR_PTR(-ENOEXEC) ? "that is not a regular file" :
							   "the file cannot be opened");
	place->file = file;
	place->kind = is_call ? KWITNESS_PROBE_USER_CALL : KWITNESS_PROBE_USER_POINT;
	place->flags = is_call ? KWITNESS_PROBE_OTHER_EXITS : 0;
	line->definition->is_user = true;
	line->compiler.is_at_entry = true;
	line->compiler.file_offset = place->offset;
	return 0;
}

/* [MODULE:]SYMBOL[+OFFSET], or an address. perf gives an offset from _text. */
static int parse_kernel_place(struct kw_line *line, const char *word)
{
	struct kw_place *place = &line->description.place;
	size_t length = strcspn(word, "+");
	const char *at = word;
	unsigned long address = 0;
	struct kw_refusal why;
	u64 offset = 0;
	int err = 0;

	if (!isdigit(*word)) {
		err = kw_symbol_address(word, length, &address);
		at += length;
	}
	if (err)
		return kw_fail(&line->mistake, word, err, kw_symbol_error(err));
	if (*at && (!kw_take_signed(&at, &offset) || *at))
		return kw_mistake(&line->mistake, at, "expected a number, and then a space");
	/* With the addresses hidden, kprobes still knows the name. */
	if (!address && !isdigit(*word)) {
		*place = (struct kw_place) { 0, kstrndup(word, length, GFP_KERNEL), offset };
		err = place->symbol ? 0 : kw_no_memory(&why);
	} else {
		err = kw_place_at(address + offset, place, &why);
	}
	if (err)
		return kw_refused(&line->mistake, word, err, &why);
	line->compiler.is_at_entry = !place->offset;
	if (place->offset && line->definition->kind == KW_DEFINES_CALL)
		return kw_mistake(&line->mistake, word,
				  "a return is traced from a function's entry");
	return 0;
}

/* A group, which only tracefs knows, is as good as none. */
static int parse_tracepoint(struct kw_line *line, const char *word)
{
	struct kw_refusal why;

	word = strpbrk(word, ":/") ? strpbrk(word, ":/") + 1 : word;
	line->description.is_tracepoint = true;
	line->description.place.symbol = kstrdup(word, GFP_KERNEL);
	line->compiler.is_at_entry = true;
	return line->description.place.symbol ? 0 :
	       kw_refused(&line->mistake, word, kw_no_memory(&why), &why);
}

static int parse_place(struct kw_line *line, char *word)
{
	struct kw_definition *definition = line->definition;
	char *suffix = strchr(strrchr(word, ':') ?: word, '%');
	const char *rest = suffix;

	definition->place = word;
	if (!*word)
		return kw_mistake(&line->mistake, word, "expected what to probe");
	if (definition->kind == KW_DEFINES_TRACEPOINT)
		return parse_tracepoint(line, word);
	/* A reference counter may follow. */
	if (suffix && (!kw_take(&rest, "%return") || (*rest && *rest != '(')))
		return kw_mistake(&line->mistake, suffix, "the only suffix is %return");
	if (suffix) {
		definition->kind = KW_DEFINES_CALL;
		memmove(suffix, rest, strlen(rest) + 1);
	}
	return strchr(word, '/') ? parse_user_place(line, word) : parse_kernel_place(line, word);
}

/* As tracefs makes them up: p_vfs_read_0, or p_bash_0x4a10. */
static void set_names(struct kw_line *line)
{
	struct kw_definition *definition = line->definition;
	const char *place = kbasename(definition->place), *plus = strchr(place, '+');
	char kind = definition->kind == KW_DEFINES_CALL ? 'r' : 'p', *at;
	bool is_tracepoint = definition->kind == KW_DEFINES_TRACEPOINT;
	const char *given = *line->name ? line->name : line->description.place.symbol;
	u64 offset = 0;

	strscpy(definition->group, *line->group ? line->group : is_tracepoint ? "tracepoints" :
		definition->is_user ? "uprobes" : "kprobes", KW_MAX_NAME);
	if (plus)
		kw_take_signed(&plus, &offset);
	if (*line->name || is_tracepoint)
		scnprintf(definition->name, KW_MAX_NAME, "%s%s", isdigit(*given) ? "_" : "", given);
	else if (definition->is_user)
		snprintf(definition->name, KW_MAX_NAME, "p_%.*s_%#llx",
			 (int)min(strcspn(place, ".-_:"), 40UL), place,
			 line->description.user.offset);
	else
		snprintf(definition->name, KW_MAX_NAME, "%c_%.*s_%u", kind,
			 (int)min(strcspn(place, "+"), 48UL), place, (u32)offset);
	for (at = definition->name; *at; at++)
		*at = isascii(*at) && isalnum(*at) ? *at : '_';
}

static int parse_field(struct kw_line *line, char *word, char *default_name)
{
	struct kw_definition *definition = line->definition;
	struct kw_field *field = &definition->fields[definition->nr_fields], *other;
	char *equals = *word == '\\' ? NULL : strchr(word, '=');
	char checked[KW_MAX_NAME];

	if (definition->nr_fields++ == KW_MAX_FIELDS)
		return kw_mistake(&line->mistake, word, "a probe may have 128 values at most");
	if (equals == word)
		return kw_mistake(&line->mistake, word, "expected a name before =");
	if (equals && copy_name(line, word, equals - word, false, checked))
		return -EINVAL;
	if (equals)
		*equals = '\0';
	else
		snprintf(default_name, DEFAULT_NAME_SIZE, "arg%u", (u8)definition->nr_fields);
	field->name = equals ? word : default_name;
	field->text = equals ? equals + 1 : word;
	for (other = definition->fields; other < field; other++)
		if (!strcmp(other->name, field->name))
			return kw_mistake(&line->mistake, word, "two values have that name");
	return kw_compile_field(&line->compiler, field);
}

static int parse_definition(struct kw_line *line, char *head, char *rest)
{
	unsigned int room = min(count_words(rest), KW_MAX_FIELDS + 1U);
	struct kw_definition *definition;
	char *word, *default_names;
	struct kw_refusal why;
	int err;

	definition = kzalloc(struct_size(definition, fields, room) + room * DEFAULT_NAME_SIZE,
			     GFP_KERNEL_ACCOUNT);
	if (!definition)
		return kw_refused(&line->mistake, head, kw_no_memory(&why), &why);
	default_names = (char *)(definition->fields + room);
	line->definition = definition;
	line->compiler.definition = definition;
	line->compiler.mistake = &line->mistake;

	err = parse_head(line, head) ?: parse_place(line, take_word(&rest));
	while (!err && *(word = take_word(&rest)))
		err = parse_field(line, word,
				  default_names + definition->nr_fields * DEFAULT_NAME_SIZE);
	if (err)
		return err;
	set_names(line);
	kw_share_room(&line->compiler);
	line->description.source = kw_build_source(&line->compiler.builder,
						   definition->kind == KW_DEFINES_CALL);
	line->description.max_calls = definition->max_calls;
	return 0;
}

int kw_line_parse(struct kw_line *line, const char *text)
{
	char *rest, *head, *unseen;

	line->words = kstrdup(text, GFP_KERNEL_ACCOUNT);
	if (!line->words)
		return -ENOMEM;
	rest = line->words + str_has_prefix(text, BYTE_ORDER_MARK);
	*strchrnul(rest, '#') = '\0';
	unseen = strstr(rest, NO_BREAK_SPACE);
	if (unseen)
		return kw_mistake(&line->mistake, unseen, "a no-break space; type a plain one");
	head = take_word(&rest);
	if (!*head)
		return 0;
	if (!str_has_prefix(head, "-:"))
		return parse_definition(line, head, rest);
	line->is_removal = true;
	line->place = take_word(&rest);
	return parse_name(line, head + 2);
}

void kw_definition_free(struct kw_definition *definition)
{
	if (definition)
		kfree(definition->words);
	kfree(definition);
}

void kw_line_put_away(struct kw_line *line)
{
	if (line->description.user.file)
		fput(line->description.user.file);
	kfree(line->description.place.symbol);
	kw_definition_free(line->definition);
	kfree(line->words);
}
