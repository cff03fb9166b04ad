$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(LIBMUSTER)
	@mkdir -p $(@D)
	$(link)

bench_programs = $(addprefix $(BUILD)/,bench/floor bench/probe) $(PROGRAMS)

.PHONY: bench
bench: $(bench_programs) ## measure the server beside a floor and TORQUE_PREFIX; tests/bench/run lists the variables
	@tests/bench/run $(BUILD)
