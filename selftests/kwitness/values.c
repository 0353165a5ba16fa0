// SPDX-License-Identifier: GPL-2.0
/* Every kind of value, against the constants in the fixture, from each source of types. */
#include "lib/test.h"

FIXTURE(types) {
	const char *option;
};

FIXTURE_VARIANT(types) {
	bool is_btf;
};

FIXTURE_VARIANT_ADD(types, btf) { .is_btf = true };
FIXTURE_VARIANT_ADD(types, dwarf) { .is_btf = false };

FIXTURE_SETUP(types)
{
	SKIP_UNLESS(!variant->is_btf || exists(FIXTURE_BTF), "this kernel gives modules no BTF");
	self->option = variant->is_btf ? "--debug-dir=." : FIXTURE_DWARF;
}

FIXTURE_TEARDOWN(types)
{
}

TEST_F(types, arguments_and_results)
{
	struct trace trace = TRACE(self->option, "kwf_widths", "kwf_kinds", "kwf_many",
				   "kwf_by_value", "kwf_spill", "kwf_wide", "kwf_odd",
				   "kwf_overaligned", "kwf_void",
				   "kwf_variadic count $arg2:s64 $arg3:s64", "kwf_error",
				   "kwf_error_pointer", "kwf_padded", WORKLOAD("values"));
	json_object *errors = lines_of(trace, "call", "kwf_error");
	/* As text, because json-c stops at 64 bits. */
	const char *wide = "{\"before\":1,\"first\":-18446744073709551616,\"between\":2,"
		"\"second\":1267650600228229401496703205376,\"last\":3,\"third\":4,\"after\":5},"
		"\"retval\":-18446744073709551615";

	EXPECT_JSON(only_call(trace, "kwf_widths"), "{'retval':-5,'values':"
		    "{'a':-5,'b':250,'c':-32768,'d':65535,'e':-7,'f':4000000000}}");
	EXPECT_JSON(only_call(trace, "kwf_kinds"), "{'retval':18446744073709551614,'values':"
		    "{'least':-9223372036854775808,'most':18446744073709551615,'flag':true,"
		    "'colour':'KWF_GREEN','level':'KWF_LOW','unnamed':5}}");
	EXPECT_JSON(only_call(trace, "kwf_many"), "{'retval':101,'values':{'a1':1,'a2':2,'a3':3,"
		    "'a4':4,'a5':5,'a6':6,'a7':-7,'a8':8,'a9':-9,'a10':10,'a11':-11,'a12':112}}");
	EXPECT_JSON(only_call(trace, "kwf_by_value"), "{'retval':{'items':[106,7,8],'label':'big'},"
		    "'values':{'small':{'a':-2,'b':3},'pair':{'first':4,'second':-5},"
		    "'big':{'items':[6,7,8],'label':'big'},'after':100}}");
	EXPECT_JSON(only_call(trace, "kwf_spill"), "{'retval':{'first':14,'second':10},'values':"
						   "{'a5':5,'left':{'first':6,'second':7},'right':{"
						   "'first':8,'second':9},'after':10}}");
	/* Newer BTF leaves out a function whose parameters are not one to a register. */
	EXPECT_TRUE((variant->is_btf && strstr(trace.run->err, "leaves out kwf_wide")) ||
		    contains(trace.run->out, WORDS(wide)));
	EXPECT_JSON(only_call(trace, "kwf_odd"),
		    "{'values':{'packed':{'tag':1,'body':70000},'holder':{'wide':-2},'after':3}}");
	/* BTF has no alignments; where that matters, the tool must say so. */
	EXPECT_TRUE(strstr(trace.run->err, "kwf_overaligned takes a struct by value") ||
		    json_has(only_call(trace, "kwf_overaligned"),
			     "{'values':{'before':1,'aligned':{'low':2,'high':3},'after':4}}"));
	EXPECT_TRUE(json_has(field(only_call(trace, "kwf_padded"), "/values/after"),
			     strstr(trace.run->err, "kwf_padded takes an aligned") ? UNAVAILABLE :
										     "3"));
	EXPECT_JSON(only_call(trace, "kwf_variadic"),
		    "{'retval':-10,'values':{'count':2,'$arg2':30,'$arg3':-40}}");
	EXPECT_JSON(item(errors, 0), "{'retval':-21,'errno':'EISDIR'}");
	EXPECT_JSON(item(errors, 1), "{'retval':-517,'errno':'EPROBE_DEFER'}");
	EXPECT_JSON(only_call(trace, "kwf_error_pointer"),
		    "{'retval':'0xfffffffffffffffe','errno':'ENOENT'}");
	EXPECT_FALSE(json_object_object_get_ex(only_call(trace, "kwf_void"), "retval", NULL));
}

TEST_F(types, expressions)
{
	json_object *call = only_call(TRACE(self->option,
		"kwf_touch object->counter after=@exit(object->counter) object->bits.negative "
		"object->bits.across:x64 object->second_half object->name late=@exit(object->name) "
		"object->label object->points[2].y object->points[$retval].x object->operation "
		"object->next->counter object->next->label object->next->next->counter "
		"cast=((struct kwf_object *)opaque)->counter object &object->bits "
		"object->raw:bytes[3] some=object->name:bytes[object->points[0].y] "
		"object->points:s32[3] object->float_bits:f32 object->double_bits:f64 "
		"moved=@exit(object->counter)-object->counter through=@exit(object)->counter "
		"sum=(object->counter + 1) $comm $pid whole=*object",
		WORKLOAD("object")), "kwf_touch");
	const char *everything = "{'counter':41,'whole':131073,'first_half':1,'second_half':2,"
		"'bits':{'low':5,'negative':-9,'across':1094624909430,'flag':true},'name':'first',"
		"'label':'outer','points':[{'x':1,'y':2},{'x':3,'y':4},{'x':5,'y':-6}],"
		"'operation':'kwf_touch','raw':[222,173,0,239]}";
	json_object *values = field(call, "/values");

	EXPECT_JSON(values, "{'object->counter':41,'after':42,'object->bits.negative':-9,"
		    "'object->bits.across':'0xfedcba9876','object->second_half':2,"
		    "'object->name':'first','late':'First','object->label':'outer',"
		    "'object->points[2].y':-6,'object->points[$retval].x':5,"
		    "'object->operation':'kwf_touch','object->next->counter':9,"
		    "'object->next->label':null,'object->next->next->counter':" FAULT ","
		    "'cast':9,'object->raw':'dead00','some':'6669','object->points':[1,2,3],"
		    "'object->float_bits':0.1,'object->double_bits':-2.5,'sum':42,"
		    "'moved':1,'through':42,'$comm':'workload','whole':%s}", everything);
	EXPECT_EQ(number_at(values, "/object") + 8, number_at(values, "/&object->bits"));
	EXPECT_EQ(number_at(call, "/pid"), number_at(values, "/$pid"));
}

TEST_F(types, kernel_strings)
{
	json_object *call = only_call(TRACE(self->option, "kwf_strings $params old=buffer:string "
					    "new=@exit(buffer):string refused=plain:ustring",
					    WORKLOAD("strings")), "kwf_strings");

	EXPECT_JSON(call,
		    "{'retval':'result','truncated':['endless'],'values':{'plain':'caf\\u00e9',"
		    "'null':null,'wild':" FAULT ",'binary':{'$bytes':'61ff'},'empty':'',"
		    "'control':'\\u001b[2J\\u0022\\\\\\n\\u009b','old':'old','new':'new',"
		    "'refused':" FAULT "}}");
	EXPECT_EQ(0, strncmp("0x", string_at(call, "/values/buffer"), 2));
	EXPECT_GE(strspn(string_at(call, "/values/endless"), "x"), 128);
}

#define EXPRESSIONS(each) \
	each(a + b * c) each(e / 2) each(e % 3) each(f + e) each(f * 2) each(f * 2L) each(e - 1U) \
	each(e >> 1) each(f >> 4) each(~d) each(-f) each(f / e) each(d << 15) each(b ^ a) \
	each((unsigned char)c - 100) each((short)f) each((unsigned long)e / 3) each((_Bool)c) \
	each((long)((int *)16 + e)) each(0xffffffff + b) each(4294967295 + b) each((a | 1) & 0x70)

/* The compiler of this test says what is right. */
TEST(arithmetic_is_that_of_c)
{
	int8_t a = -5;
	uint8_t b = 250;
	int16_t c = -32768;
	uint16_t d = 65535;
	int32_t e = -7;
	uint32_t f = 4000000000;
	json_object *values;

#define AS_VALUE(expression) " (" #expression ")"
#define AS_RESULT(expression) { "(" #expression ")", (long long)(expression) },
	const struct {
		const char *key;
		long long value;
	} expected[] = { EXPRESSIONS(AS_RESULT) };

	values = field(only_call(TRACE(FIXTURE_TYPES, "kwf_widths none=e/0" EXPRESSIONS(AS_VALUE),
				       WORKLOAD("values")), "kwf_widths"), "/values");
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		EXPECT_EQ(expected[i].value,
			  json_object_get_int64(json_object_object_get(values, expected[i].key)))
			TH_LOG("%s", expected[i].key);
	}
	EXPECT_JSON(values, "{'none':" UNAVAILABLE "}");
}

TEST(user_strings)
{
	json_object *calls = lines_of(TRACE(FIXTURE_TYPES, "kwf_user", WORKLOAD("user_strings")),
				      "call", NULL);

	ASSERT_EQ(4, length_of(calls));
	EXPECT_JSON(item(calls, 0), "{'values':{'text':'present'},'retval':7}");
	EXPECT_FALSE(json_object_object_get_ex(item(calls, 0), "read_at_return", NULL));
	EXPECT_JSON(item(calls, 1), "{'values':{'text':'from a file'},'read_at_return':['text']}");
	EXPECT_JSON(item(calls, 2), "{'values':{'text':'edge'}}");
	EXPECT_JSON(item(calls, 3), "{'values':{'text':" FAULT "},'errno':'EFAULT'}");
}

TEST(device_registers_are_never_read)
{
	json_object *call;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(!run_scenario("device", 0, 0), "there is no PCI device");
	call = only_call(TRACE("kwf_device device=*(u32 *)$arg1 ordinary=*(long *)$arg2",
			       WORKLOAD("device")), "kwf_device");
	EXPECT_JSON(call, "{'values':{'device':" FAULT ",'ordinary':-77}}");
}

TEST(globals)
{
	json_object *call = only_call(TRACE(FIXTURE_DWARF, "kwf_touch kwf_global kwf_per_cpu",
					    WORKLOAD("object")), "kwf_touch");

	EXPECT_JSON(call, "{'values':{'kwf_global':-77,'kwf_per_cpu':" UNAVAILABLE "}}");
}

TEST(a_global_of_unknown_type_is_not_guessed_at)
{
	json_object *call;

	SKIP_UNLESS(symbol_address("kwf_motto", false), "this kernel lists no variables");
	call = only_call(TRACE("kwf_touch kwf_global:s64 motto=(char *)kwf_motto",
			       WORKLOAD("object")),
			 "kwf_touch");
	EXPECT_JSON(call, "{'values':{'kwf_global':-77,'motto':'right or marked'}}");
	EXPECT_END(TOOL("trace", "kwf_touch kwf_motto:string"), 2,
		   "(char *)kwf_motto for a pointer");
}

TEST(registers)
{
	enum { ARGUMENT, RESULT, PC, SP };
	static const char *const names[] = { REGISTER_NAMES };
	struct trace trace = TRACE("--regs", text("kwf_point in=%%%s:u64 by_number=%%dwarf%d:u64 "
						  "out=@exit(%%%s):u64 back=@exit(%%%s):symbol",
						  names[ARGUMENT], ARGUMENT_REGISTER, names[RESULT],
						  names[PC]),
				   "fixture_ioctl $arg2:x32", WORKLOAD("point", "14"));
	json_object *call = only_call(trace, "kwf_point");
	uint64_t pc = number_at(call, text("/regs/entry/%s", names[PC]));
	uint64_t entry_sp = number_at(call, text("/regs/entry/%s", names[SP]));

	EXPECT_JSON(call, "{'values':{'in':14,'by_number':14,'out':42},"
		    "'regs':{'entry':{'%s':'0xe'},'exit':{'%s':'0x2a'}}}", names[ARGUMENT],
		    names[RESULT]);
	/* The hook is past any landing pad, and on POWER past the global entry. */
	EXPECT_LE(pc - symbol_address("kwf_point", false), 16);
	/* Only x86 pops a return address. */
	EXPECT_EQ(entry_sp + (ARGUMENT_REGISTER == 5 ? 8 : 0),
		  number_at(call, text("/regs/exit/%s", names[SP])));
	/* The caller, or with tail calls its own; never the kernel's return trampoline. */
	EXPECT_EQ(NULL, strstr(string_at(call, "/values/back"), "trampoline"));
	EXPECT_EQ(NULL, strstr(string_at(call, "/values/back"), "rethook"));
	EXPECT_CONTAINS(string_at(call, "/values/back"), "+0x");
}

TEST(without_any_types)
{
	struct trace trace;

	if (exists(KERNEL_BTF))
		hide_folder("/sys/kernel/btf");
	trace = TRACE("kwf_many $arg1 last=$arg12:s64 narrow=(s8)$arg7", "kwf_error $retval:s32",
		      "kwf_kinds", WORKLOAD("values"));
	EXPECT_JSON(only_call(trace, "kwf_many"),
		    "{'values':{'$arg1':'0x1','last':112,'narrow':-7}}");
	EXPECT_EQ(101, (int)number_at(only_call(trace, "kwf_many"), "/retval"));
	EXPECT_JSON(item(lines_of(trace, "call", "kwf_error"), 0), "{'values':{'$retval':-21}}");
	EXPECT_JSON(only_call(trace, "kwf_kinds"), "{'values':{}}");
	EXPECT_END(trace.run, 0, "has no BTF", "--debug-dir");

	trace = TRACE("kwf_touch *(u64 *)$arg1", WORKLOAD("object"));
	EXPECT_JSON(only_call(trace, "kwf_touch"), "{'values':{'*(u64 *)$arg1':41}}");
	EXPECT_END(TOOL("trace", "kwf_touch object"), 2, "needs types", "--debug-dir", "$arg1");
}

TEST_HARNESS_MAIN
