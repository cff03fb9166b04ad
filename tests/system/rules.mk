# All *_test.cc make one program, over the C harness. `make system-tests TESTS='Expiry.*'` runs some of them.
TESTS ?= *
system_program = $(BUILD)/system/tests
system_objects = $(patsubst %.cc,$(BUILD)/obj/%.o,$(wildcard tests/system/*.cc)) $(call objects,tests/system/harness/*.c)
system_header = $(BUILD)/system/gtest.h

# What is under test is the programs, so the C++ is compiled as quickly as it can be: no optimiser, no sanitizer.
compile_system = $(CXX) -std=c++17 -pthread -O0 -Wall -Wextra -Wshadow -Wno-missing-field-initializers

$(system_header).gch:
	@mkdir -p $(@D)
	echo '#include <gtest/gtest.h>' > $(system_header)
	$(compile_system) -x c++-header -o $@ $(system_header)

$(BUILD)/obj/tests/system/%.o: tests/system/%.cc $(system_header).gch
	@mkdir -p $(@D)
	$(compile_system) -include $(system_header) -MMD -MP -c -o $@ $<

# A failure in the harness is thrown through its frames.
$(BUILD)/obj/tests/system/harness/%.o: hardening += -fexceptions

$(system_program): $(system_objects) $(LIBMUSTER)
	$(CXX) $(link_flags) -o $@ $^ $(library_links) $(shell pkg-config --libs gtest)

.PHONY: system-tests
system-tests: $(system_program) $(PROGRAMS)
	@tests/system/run $(system_program) '$(TESTS)'
