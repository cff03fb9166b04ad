# Each test_*.c is a program of its own; the other files here are linked into all of them.
unit_programs = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))
unit_support = $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

$(BUILD)/obj/tests/unit/%.o: warnings = -Wall -Wextra

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(unit_support) $(LIBSERVER) $(LIBMUSTER)
	@mkdir -p $(@D)
	$(link) $(shell pkg-config --libs check)

.PHONY: unit-tests
unit-tests: $(unit_programs)
	@set -e; for program in $^; do $$program; done
