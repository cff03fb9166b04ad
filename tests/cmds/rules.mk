# The unit test of a command is linked with the files in that command's folder.
command_tests = $(addprefix $(BUILD)/unit/test_,pbsnodes qmgr qselect qstat qsub tracejob trqauthd)
$(command_tests): $$(call objects,src/cmds/$$(patsubst test_%,%,$$(@F))/*.c)
$(command_tests): private library_links := $(LIBMUSTER) $(library_links)
