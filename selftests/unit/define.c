// SPDX-License-Identifier: GPL-2.0
/*
 * "kwitness define" on cross-compiled objects. The expected places are those of each ABI;
 * guest/define checks values in the kernels that can be booted. Run from the top folder.
 */
#include <fcntl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/pool.h"
#include "commands/commands.h"
#include "kselftest_harness.h"

#define FOLDER	"build/unit/defined"
#define OBJECT	FOLDER "/a.o"
#define PROGRAM	FOLDER "/a"
#define CALLS	" $S/calls.c -g -O2 -c -o a.o"
#define LINKED	" $S/program.c $S/calls.c $S/twin.c -g -O2 -o a"
#define CLANG(target) "clang -fintegrated-as --target=" target "-linux-gnu"

struct answer {
	int status;
	const char *out, *err;
};

/* Runs in an empty folder, with $S naming the subjects' one. */
static bool build(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c): the commands are the test's own. */
	return !system(pool_printf("S=$PWD/selftests/subjects/define; rm -rf %s && mkdir -p %s && "
				   "cd %s && %s", FOLDER, FOLDER, FOLDER, command));
}

static struct answer run(const char *const *words)
{
	char *argv[16] = { "kwitness", "define" };
	struct error error = {};
	struct options options;
	int argc = 2, status;

	while (*words)
		argv[argc++] = (char *)*words++;
	fflush(NULL);
	if (!fork()) {
		if (!freopen(FOLDER "/out", "w", stdout) || !freopen(FOLDER "/err", "w", stderr))
			abort();
		if (parse_options(argc, argv, &options, &error))
			exit(run_define(&options));
		error_print(&error);
		exit(STATUS_USAGE);
	}
	wait(&status);
	return (struct answer) {
		WIFEXITED(status) ? WEXITSTATUS(status) : -1,
		read_file(FOLDER "/out", NULL), read_file(FOLDER "/err", NULL)
	};
}

#define DEFINE(...) run((const char *const[]) { __VA_ARGS__, NULL })
#define IN_OBJECT(...) DEFINE("--vmlinux", OBJECT, __VA_ARGS__)

static bool shows(struct answer answer, int status, const char *out, const char *err)
{
	if (answer.status == status && strstr(answer.out, out) && strstr(answer.err, err) &&
	    !status == !!*answer.out)
		return true;
	fprintf(stderr, "# wanted %d, '%s' and '%s'; got %d:\n%s%s", status, out, err,
		answer.status, answer.out, answer.err);
	return false;
}

#define EXPECT_LINE(answer, text) EXPECT_TRUE(shows(answer, STATUS_OK, text, ""))
#define EXPECT_NOTICE(answer, text, notice) EXPECT_TRUE(shows(answer, STATUS_OK, text, notice))
#define EXPECT_REFUSED(answer, cause) EXPECT_TRUE(shows(answer, STATUS_USAGE, "", cause))

FIXTURE(machine) {};
FIXTURE_SETUP(machine) {}
FIXTURE_TEARDOWN(machine) {}

/* Each but the compiler is a list of places, in the order of the test. */
FIXTURE_VARIANT(machine) {
	const char *compiler;
	const char *many, *wide, *result, *field;
};

#define MACHINE(name, ...) FIXTURE_VARIANT_ADD(machine, name) { __VA_ARGS__ }
#define LITTLE(base)	"middle=+0(%" base "):b9@11/32"
#define BIG(base)	"middle=+0(%" base "):b9@12/32"

MACHINE(i386_kernel, CLANG("i686") " -mregparm=3 -freg-struct-return -fno-pic",
	"a1=%ax:s32 a11=+32(%sp):s32",
	"wide_lo=%dx:u32 wide_hi=%cx:s32 after=+4(%sp):s32",
	"retval_lo=$retval:u32 retval_hi=%dx:s32", LITTLE("ax"));
MACHINE(x86_64, CLANG("x86_64"), "a1=%di:s64 a11=+40(%sp):s32", "wide=%si:s64 after=%dx:s32",
	"retval=$retval:s64", LITTLE("di"));
MACHINE(thumb, CLANG("armv7") "eabi -mthumb", "a1=%r0:s32 a11=+24(%sp):s32",
	"wide_lo=%r2:u32 wide_hi=%r3:s32 after=+0(%sp):s32",
	"retval_lo=$retval:u32 retval_hi=%r1:s32", LITTLE("r0"));
MACHINE(arm_big, CLANG("armv7eb") "eabi", "a1=%r0:s32 a11=+24(%sp):s32",
	"wide_lo=%r3:u32 wide_hi=%r2:s32 after=+0(%sp):s32",
	"retval_lo=%r1:u32 retval_hi=$retval:s32", BIG("r0"));
MACHINE(arm64, CLANG("aarch64"), "a1=%x0:s64 a11=+16(%sp):s32", "wide=%x1:s64 after=%x2:s32",
	"retval=$retval:s64", LITTLE("x0"));
MACHINE(arm64_big, CLANG("aarch64_be"), "a1=%x0:s64 a11=+20(%sp):s32",
	"wide=%x1:s64 after=%x2:s32", "retval=$retval:s64", BIG("x0"));
MACHINE(ppc, CLANG("powerpc"), "a1=%r3:s32 a11=+16(%r1):s32",
	"wide_lo=%r6:u32 wide_hi=%r5:s32 after=%r7:s32", "retval_lo=%r4:u32 retval_hi=%r3:s32",
	BIG("r3"));
MACHINE(ppc_by_gcc, "powerpc-linux-gnu-gcc -gdwarf-4", "a1=%r3:s32 a11=+16(%r1):s32",
	"wide_lo=%r6:u32 wide_hi=%r5:s32 after=%r7:s32", "retval_lo=%r4:u32 retval_hi=%r3:s32",
	BIG("r3"));
MACHINE(ppc_little, CLANG("powerpcle"), "a1=%r3:s32 a11=+16(%r1):s32",
	"wide_lo=%r5:u32 wide_hi=%r6:s32 after=%r7:s32", "retval_lo=%r3:u32 retval_hi=%r4:s32",
	LITTLE("r3"));
MACHINE(ppc64_v1, CLANG("powerpc64"), "a1=%r3:s64 a11=+132(%r1):s32",
	"wide=%r4:s64 after=%r5:s32", "retval=%r3:s64", BIG("r3"));
MACHINE(ppc64_v1_with_dots, "powerpc64le-linux-gnu-gcc -mbig -mabi=elfv1 -mcall-aixdesc",
	"a1=%r3:s64 a11=+132(%r1):s32", "wide=%r4:s64 after=%r5:s32", "retval=%r3:s64", BIG("r3"));
MACHINE(ppc64_v2, "powerpc64le-linux-gnu-gcc -mbig -mabi=elfv2", "a1=%r3:s64 a11=+116(%r1):s32",
	"wide=%r4:s64 after=%r5:s32", "retval=%r3:s64", BIG("r3"));
MACHINE(ppc64le, CLANG("powerpc64le"), "a1=%r3:s64 a11=+112(%r1):s32",
	"wide=%r4:s64 after=%r5:s32", "retval=%r3:s64", LITTLE("r3"));
MACHINE(riscv32, CLANG("riscv32"), "a1=%a0:s32 a11=+8(%sp):s32",
	"wide_lo=%a1:u32 wide_hi=%a2:s32 after=%a3:s32", "retval_lo=$retval:u32 retval_hi=%a1:s32",
	LITTLE("a0"));
MACHINE(riscv64, "riscv64-linux-gnu-gcc", "a1=%a0:s64 a11=+16(%sp):s32",
	"wide=%a1:s64 after=%a2:s32", "retval=$retval:s64", LITTLE("a0"));
MACHINE(s390x, "s390x-linux-gnu-gcc", "a1=%r2:s64 a11=+204(%r15):s32",
	"wide=%r3:s64 after=%r4:s32", "retval=$retval:s64", BIG("r2"));
MACHINE(sh, "sh4-linux-gnu-gcc", "a1=%r4:s32 a11=+24(%r15):s32",
	"wide_lo=%r5:u32 wide_hi=%r6:s32 after=%r7:s32", "retval_lo=$retval:u32 retval_hi=%r1:s32",
	LITTLE("r4"));
MACHINE(sh_big, "sh4-linux-gnu-gcc -mb", "a1=%r4:s32 a11=+24(%r15):s32",
	"wide_lo=%r6:u32 wide_hi=%r5:s32 after=%r7:s32", "retval_lo=%r1:u32 retval_hi=$retval:s32",
	BIG("r4"));
MACHINE(sparc, CLANG("sparc"), "a1=%i0:s32 a11=+108(%i6):s32",
	"wide_lo=%i2:u32 wide_hi=%i1:s32 after=%i3:s32", "retval_lo=%i1:u32 retval_hi=$retval:s32",
	BIG("i0"));
MACHINE(sparc64, "sparc64-linux-gnu-gcc", "a1=%i0:s64 a11=+2259(%i6):s32",
	"wide=%i1:s64 after=%i2:s32", "retval=$retval:s64", BIG("i0"));
MACHINE(xtensa, "xtensa-lx106-elf-gcc", "a1=%a2:s32 a11=+16(%a1):s32",
	"wide_lo=%a4:u32 wide_hi=%a5:s32 after=%a6:s32", "retval_lo=$retval:u32 retval_hi=%a3:s32",
	LITTLE("a2"));

TEST_F(machine, places)
{
	const char *compiler = pool_strndup(variant->compiler, strcspn(variant->compiler, " "));

	if (!find_program(compiler))
		SKIP(return, "there is no %s; make check-define installs it", compiler);
	ASSERT_TRUE(build(pool_printf("%s" CALLS, variant->compiler)));
	EXPECT_LINE(IN_OBJECT("kwd_many a1 a11"),
		    pool_printf("p:probe/kwd_many kwd_many+0 %s\n", variant->many));
	EXPECT_LINE(IN_OBJECT("kwd_wide wide after $retval"),
		    pool_printf("+0 %s\nr:probe/kwd_wide__return kwd_wide+0 %s\n", variant->wide,
				variant->result));
	EXPECT_LINE(IN_OBJECT("kwd_read object->middle kwd_inner.depth"),
		    pool_printf("%s depth=@kwd_inner:s16\n", variant->field));
	EXPECT_LINE(IN_OBJECT("kwd_inlined"), "p:probe/kwd_inlined_1 kwd_hosts+");
}

TEST(a_linked_kernel)
{
	ASSERT_TRUE(build("echo 'long do_sys_open(int dfd, const char *filename, int flags, "
			  "unsigned short mode) { return dfd + *filename + flags + mode; }' | "
			  CLANG("arm") "eabi -g -O2 -xc - -nostdlib -static -fuse-ld=lld "
			  "-Wl,-e,do_sys_open,-Ttext=0xc0008000 -o a.o"));
	EXPECT_STREQ("p:probe/do_sys_open do_sys_open+0 dfd=%r0:s32 filename=%r1:x32 "
		     "flags=%r2:s32 mode=%r3:u16\n", IN_OBJECT("do_sys_open $params").out);
	EXPECT_LINE(IN_OBJECT("do_sys_open filename:ustring *(long *)filename %r11"),
		    "filename=+0(%r1):ustring filename_2=+0(%r1):s32 r11=%fp:x32\n");
	EXPECT_LINE(IN_OBJECT("do_sys_open *(long long *)filename"), "filename=+0(%r1):s64\n");
	EXPECT_REFUSED(IN_OBJECT("do_sys_open\u00a0dfd"), "no-break space");
	EXPECT_REFUSED(IN_OBJECT("do_sys_open %x0"), "arm has no register %x0");
	EXPECT_REFUSED(IN_OBJECT("do_sys_open+2 dfd"), "no instruction is known to begin");
	EXPECT_REFUSED(IN_OBJECT("--format", "debugfs", "do_sys_open"), "runs only on x86_64");
}

TEST(vmlinux_is_no_module)
{
	ASSERT_TRUE(build("echo 'long f(int n) { return n; }' | " CLANG("x86_64")
			  " -g -O2 -xc - -c -o a.o"));
	EXPECT_LINE(IN_OBJECT("vmlinux:f n"), "p:probe/f f+0 n=%di:s32\n");
}

TEST(only_a_dentrys_qstr_is_known_to_end)
{
	ASSERT_TRUE(build("echo 'struct qstr { unsigned len; const unsigned char *name; }; "
			  "struct dentry { struct qstr d_name, last; }; "
			  "long f(struct dentry *d) { return d->last.len; }' | " CLANG("x86_64")
			  " -g -O2 -xc - -c -o a.o"));
	EXPECT_LINE(IN_OBJECT("f d->d_name.name"), " name=+0(+8(%di)):string\n");
	EXPECT_LINE(IN_OBJECT("f d->last.name"), " name=+24(%di):x64\n");
}

/* rustc drops the parameters that a function does not use. */
TEST(rust_has_no_convention)
{
	ASSERT_TRUE(build("echo 'long f(long n) asm(\"_ZN1r1f17h0123456789abcdefE\"); "
			  "long f(long n) { return n; }' | " CLANG("x86_64") " -g0 -O2 -xc - "
			  "-nostdlib -shared -fPIC -fuse-ld=lld -o r"));
	EXPECT_REFUSED(DEFINE(FOLDER "/r:_ZN1r1f17h0123456789abcdefE $arg1"), "only DWARF says");
	EXPECT_LINE(DEFINE(FOLDER "/r:_ZN1r1f17h0123456789abcdefE %di"), "di=%di:x64\n");
}

TEST(regparm_is_what_dwarf_shows)
{
	ASSERT_TRUE(build(CLANG("i686") " -mregparm=3 -fno-pic -fno-asynchronous-unwind-tables"
			  CALLS));
	EXPECT_LINE(IN_OBJECT("kwd_linkage"), "one=+4(%sp):s32 two=+8(%sp):s32\n");
	EXPECT_LINE(IN_OBJECT("kwd_variadic count $arg2"), "count=+4(%sp):s32 arg2=+8(%sp):x32\n");
	/* The call and pop that find the GOT look like a prologue. */
	ASSERT_TRUE(build(CLANG("i686") " -fpie -static -nostdlib -fuse-ld=lld -e main" LINKED));
	EXPECT_LINE(DEFINE(PROGRAM ":kwd_read"),
		    "object=+4(%sp):x32 text=+8(%sp):x32 position=+12(%sp):x32\n");
}

TEST(a_register_window)
{
	if (!find_program("xtensa-lx106-elf-gcc"))
		SKIP(return, "there is no xtensa-lx106-elf-gcc; make check-define installs it");
	/* This assembler has no "entry a1, 32". */
	ASSERT_TRUE(build("printf '.type f,@function\\nf: .byte 0x36,0x41,0\\nret\\n.size f,.-f\\n'"
			  " | xtensa-lx106-elf-gcc -c -xassembler - -o a.o"));
	EXPECT_NOTICE(IN_OBJECT("f %a2"), "f+3 a2=%a2:x32\n", "no kprobes or uprobes on xtensa");
	EXPECT_REFUSED(IN_OBJECT("f $retval"), "register window");
}

TEST(what_tracefs_cannot_say)
{
	static const char *const probes[][2] = {
		{ PROGRAM ":kwd_read @exit(*position)", "position=+0(@entry(%dx)):s32\n" },
		{ PROGRAM ":kwd_scale x $retval", "x=@entry(%xmm0):f64 retval=%xmm0:f64\n" },
		{ PROGRAM ":kwd_scale %xmm1:f32[4]", "xmm1=%xmm1:f32[4]\n" },
		{ PROGRAM ":kwd_by_value $retval.items[1]", "items_1=+8(@entry(%di)):s64\n" },
		{ PROGRAM ":kwd_read @exit(kwd_total)", "(@entry(%ip)):s32\n" },
	};

	ASSERT_TRUE(build(CLANG("x86_64") " -fpie -pie -nostdlib -fuse-ld=lld -e main" LINKED));
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		EXPECT_REFUSED(DEFINE(probes[i][0]), "--format debugfs");
		EXPECT_LINE(DEFINE("--format", "debugfs", probes[i][0]), probes[i][1]);
	}
	EXPECT_NOTICE(DEFINE(PROGRAM ":kwd_scale"), " n=%di:s32\n", "leaves out x");
}

TEST(what_no_definition_can_say)
{
	static const char *const probes[][2] = {
		{ "kwd_read object->negative", "5 signed bits" },
		{ "kwd_read &object->wide", "it is a sum" },
		{ "kwd_read &kwd_total", "it is a sum" },
		{ "kwd_widths (e*3)", "has to be computed" },
		{ "kwd_widths e:u64", "cannot extend a sign" },
		{ "kwd_read text:bytes[*position]", "no length that varies" },
		{ "kwd_read text:u8[65]", "1 to 64 elements" },
		{ "kwd_read $pid", "thread's id" },
		{ "kwd_read a=text a=position", "two values are called 'a'" },
		{ "kwd_read common_pid=text", "no argument called 'common_pid'" },
		{ "kwd_read object->nothing", "has no member 'nothing'" },
		{ "kwd_read%entry $retval", "needs the return" },
		{ "kwd_read+0x1000", "bytes long" },
		{ "kwd_read+1", "no instruction is known to begin" },
		{ "kwd_read@calls.c:1", "has no code at" },
		{ "kwd_read@other.c", "other.c has no function kwd_read" },
		{ "kwd_inlined $retval", "has no return there" },
		{ "kwd_raed", "did you mean kwd_read" },
		{ "syscall:openat", "cannot name a system call" },
		{ "tracepoint:sched_switch", "--format debugfs" },
		{ "ext4:ext4_sync_file", "was given no ext4" },
	};

	ASSERT_TRUE(build(CLANG("x86_64") CALLS));
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		EXPECT_REFUSED(IN_OBJECT("kwd_widths", probes[i][0]), probes[i][1]);
}

TEST(bad_files_and_options)
{
	ASSERT_TRUE(build(CLANG("mips") CALLS " && head -c 200 a.o >cut.o"));
	EXPECT_REFUSED(IN_OBJECT("kwd_read"), "machine or ABI that is not known");
	EXPECT_REFUSED(DEFINE("--vmlinux", FOLDER "/cut.o", "kwd_read"), "cut.o");
	EXPECT_REFUSED(DEFINE("--vmlinux", "Makefile", "f"), "not an ELF file");
	EXPECT_REFUSED(DEFINE("--vmlinux", FOLDER, "f"), "not an ELF file");
	EXPECT_REFUSED(DEFINE("./none:f"), "cannot open ./none");
	EXPECT_REFUSED(DEFINE("vfs_read"), "add --vmlinux");
	EXPECT_REFUSED(DEFINE("--format", "json", "f"), "tracefs or debugfs");
	EXPECT_REFUSED(DEFINE("--kstack", "f"), "define takes no --kstack");
	ASSERT_TRUE(build(CLANG("arm") "eabi -mthumb -static -nostdlib -fuse-ld=lld -e f -o a "
			  "-xc - <<E\nvoid f(void) {}\nE"));
	EXPECT_REFUSED(DEFINE(PROGRAM ":f"), "Thumb code");
}

TEST(modules_btf_and_no_types)
{
	ASSERT_TRUE(build("echo '__attribute__((section(\".modinfo\"))) char n[] = \"name=a_b\";' "
			  ">name.h && " CLANG("s390x") " -include name.h" CALLS " && mkdir d && "
			  "cp a.o d/a-b.ko && pahole --btf_encode_detached=btf a.o && "
			  CLANG("s390x") " $S/calls.c -O2 -c -o bare.o && "
			  "printf '.section .BTF\\n.incbin \"btf\"\\n' >btf.s && "
			  CLANG("s390x") " -O2 -S $S/calls.c -o - | cat - btf.s | "
			  CLANG("s390x") " -c -xassembler - -o a.o"));
	EXPECT_LINE(DEFINE("--debug-dir", FOLDER, "a_b:kwd_linkage"),
		    "p:probe/kwd_linkage a_b:kwd_linkage+0 one=%r2:s32 two=%r3:s32\n");
	EXPECT_NOTICE(IN_OBJECT("kwd_read object->high object->inner->label"),
		      "high=+4(%r2):b18@14/32 label=+0(+8(+32(%r2))):string\n", "needs :ustring");
	EXPECT_REFUSED(IN_OBJECT("kwd_lines@calls.c:100"), "needs DWARF");
	EXPECT_REFUSED(IN_OBJECT("kwd_twin first"), "is static");
	EXPECT_LINE(DEFINE("--vmlinux", FOLDER "/bare.o", "kwd_many $arg1 $arg6:s16"),
		    "arg1=%r2:x64 arg6=+166(%r15):s16\n");
	EXPECT_REFUSED(DEFINE("--vmlinux", FOLDER "/bare.o", "kwd_many a1"), "needs types");
}

TEST(a_modules_btf_continues_the_kernels)
{
	ASSERT_TRUE(build("printf 'char linux_banner[] = \"Linux version 1.2 (x)\"; int f(int i) "
			  "{ return i; }' | gcc -g -c -xc - -o a.o && "
			  "pahole --btf_encode_detached=base a.o && "
			  "objcopy --strip-debug --add-section .BTF=base a.o && "
			  "gcc -g -O2 -c $S/calls.c -o m.o && "
			  "pahole --btf_base=base --btf_encode_detached=split m.o && "
			  "for v in 1.2 1.3; do printf \"name=m\\0vermagic=$v SMP\\0\" >info && "
			  "objcopy --strip-debug --add-section .BTF=split "
			  "--add-section .modinfo=info m.o $v.ko; done"));
	EXPECT_LINE(IN_OBJECT(FOLDER "/1.2.ko:kwd_linkage two"), "m:kwd_linkage+0 two=%");
	EXPECT_REFUSED(DEFINE(FOLDER "/1.2.ko:kwd_linkage two"), "without --vmlinux");
	EXPECT_REFUSED(IN_OBJECT(FOLDER "/1.3.ko:kwd_linkage two"), "is for Linux 1.3");
}

TEST(a_separate_debug_file)
{
	const char *whole;

	ASSERT_TRUE(build("gcc -Wl,--build-id" LINKED " && mkdir d && "
			  "objcopy --only-keep-debug a d/a.debug && strip a -o stripped"));
	whole = DEFINE(PROGRAM ":kwd_twin kwd_total $params").out;
	ASSERT_NE(NULL, strstr(whole, "second="));
	ASSERT_EQ(0, rename(FOLDER "/stripped", PROGRAM));
	EXPECT_LINE(DEFINE("--debug-dir", FOLDER "/d", PROGRAM ":kwd_twin kwd_total $params"),
		    whole);
	EXPECT_REFUSED(DEFINE(FOLDER "/d/a.debug:kwd_twin"), "does not have the code");
}

TEST_HARNESS_MAIN
