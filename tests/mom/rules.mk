# The mom's unit test is linked with all of the mom but its main.
$(BUILD)/unit/test_mom: $(filter-out %/main.o,$(call objects,src/mom/*.c))
$(BUILD)/unit/test_mom: private library_links := $(LIBMUSTER) $(library_links)
