# Each fuzz_NAME.c is a libFuzzer program that starts from seeds/NAME. They are built apart, under $(BUILD)/fuzz, where
# their corpora and any input that fails are kept too.
FUZZ_SECONDS ?= 30
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzz
fuzz: ## fuzz each parser for FUZZ_SECONDS, or those named in FUZZERS; needs lint-deps
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' SANITIZE=address,undefined,fuzzer-no-link \
	    $(addprefix run-fuzzer/,$(FUZZERS))

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/obj/tests/fuzz/fuzz.o $(LIBSERVER) $(LIBMUSTER)
	@mkdir -p $(@D)
	$(link) -fsanitize=fuzzer

$(BUILD)/fuzzers/script: $(call objects,src/cmds/qsub/*.c)
$(BUILD)/fuzzers/script: private library_links := $(LIBMUSTER) $(library_links)

run-fuzzer/%: $(BUILD)/fuzzers/%
	@mkdir -p $(BUILD)/corpus/$*
	@G_SLICE=always-malloc G_DEBUG=fatal-criticals $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$* 2> $(BUILD)/$*.log \
	    || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
