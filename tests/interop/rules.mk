.PHONY: interop
interop: $(PROGRAMS) ## as root, run with the moms, clients and server of the Torque installed in TORQUE_PREFIX
	@tests/interop/run $(BUILD)/bin '$(TORQUE_PREFIX)'
