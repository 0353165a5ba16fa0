// SPDX-License-Identifier: GPL-2.0
/* BTF that libbpf wrote is read as libbpf reads it, and damaged BTF is never overrun. */
#include "base/pool.h"
#include "debuginfo/btf_table.h"
#include "kselftest_harness.h"

static struct btf *with_every_kind(struct btf *btf, const char *name)
{
	int number = btf__add_int(btf, name, 4, BTF_INT_SIGNED), prototype, variable;

	btf__add_ptr(btf, number);
	btf__add_array(btf, number, number, 3);
	btf__add_struct(btf, "pair", 8);
	btf__add_field(btf, "first", number, 0, 0);
	btf__add_field(btf, "second", number, 32, 5);
	btf__add_union(btf, NULL, 4);
	btf__add_field(btf, "only", number, 0, 0);
	btf__add_enum(btf, "narrow", 4);
	btf__add_enum_value(btf, "ONE", 1);
	btf__add_enum64(btf, "wide", 8, false);
	btf__add_enum64_value(btf, "MANY", 1ULL << 40);
	btf__add_fwd(btf, "later", BTF_FWD_UNION);
	btf__add_typedef(btf, "alias", number);
	btf__add_volatile(btf, number);
	btf__add_const(btf, number);
	btf__add_restrict(btf, number);
	prototype = btf__add_func_proto(btf, number);
	btf__add_func_param(btf, "argument", number);
	btf__add_func(btf, "function", BTF_FUNC_GLOBAL, prototype);
	variable = btf__add_var(btf, "variable", BTF_VAR_STATIC, number);
	btf__add_datasec(btf, ".data", 4);
	btf__add_datasec_var_info(btf, variable, 0, 4);
	btf__add_float(btf, "double", 8);
	btf__add_decl_tag(btf, "tag", variable, -1);
	btf__add_type_tag(btf, "user", number);
	return btf;
}

static bool open_table(struct btf_table *table, const struct btf *btf, const struct btf_table *base)
{
	u32 size;
	const char *data = btf__raw_data(btf, &size);

	return btf_table_open(table, data, size, base);
}

static bool agrees(const struct btf_table *table, const struct btf *btf)
{
	for (u32 id = table->first_id; id < table->end_id; id++) {
		const struct btf_type *entry = btf_table_entry(table, id);

		if (memcmp(entry, btf__type_by_id(btf, id), sizeof(*entry)) != 0 ||
		    strcmp(btf_table_name(table, entry->name_off) ?: "",
			   btf__name_by_offset(btf, entry->name_off)) != 0)
			return false;
	}
	return table->end_id == btf__type_cnt(btf);
}

TEST(every_kind_is_read_in_a_kernel_and_a_module)
{
	struct btf *kernel = with_every_kind(btf__new_empty(), "int");
	struct btf *module = with_every_kind(btf__new_empty_split(kernel), "modules_int");
	struct btf_table base, split;

	ASSERT_TRUE(open_table(&base, kernel, NULL));
	EXPECT_EQ(BTF_KIND_ENUM64 + 1, base.end_id);
	EXPECT_TRUE(agrees(&base, kernel));
	ASSERT_TRUE(open_table(&split, module, &base));
	EXPECT_EQ(base.end_id, split.first_id);
	EXPECT_TRUE(agrees(&split, module));
	EXPECT_EQ(NULL, btf_table_name(&split, (u32)split.end_string));
	EXPECT_FALSE(open_table(&split, module, NULL));
}

TEST(a_cut_file_is_refused)
{
	u32 size;
	const char *data = btf__raw_data(with_every_kind(btf__new_empty(), "int"), &size);
	struct btf_table table;

	for (u32 cut = 0; cut < size; cut++)
		EXPECT_FALSE(btf_table_open(&table, memcpy(pool_alloc(cut), data, cut), cut, NULL));
}

static bool stays_inside(const struct btf_table *table, const char *data, size_t size)
{
	for (u32 id = table->first_id; id < table->end_id; id++) {
		const struct btf_type *entry = btf_table_entry(table, id);
		const char *name = btf_table_name(table, entry->name_off);

		if ((const char *)(entry + 1) > data + size ||
		    (name && name + strlen(name) >= data + size))
			return false;
	}
	return true;
}

TEST(no_flipped_bit_leads_outside)
{
	u32 size, nr_refused = 0;
	const char *sound = btf__raw_data(with_every_kind(btf__new_empty(), "int"), &size);
	char *data = pool_alloc(size);
	struct btf_table table;

	for (u32 bit = 0; bit < 8 * size; bit++) {
		memcpy(data, sound, size);
		data[bit / 8] = (char)(data[bit / 8] ^ 1 << bit % 8);
		if (!btf_table_open(&table, data, size, NULL)) {
			nr_refused++;
			continue;
		}
		EXPECT_TRUE(stays_inside(&table, data, size));
	}
	EXPECT_GT(nr_refused, 0);
}

TEST_HARNESS_MAIN
