# With OTHER_TORQUE_PREFIX too, the moms of that version serve the clients of the first.
.PHONY: interop
interop: $(PROGRAMS) ## as root, run with the moms, clients, scheduler and server of the Torque in TORQUE_PREFIX
	@tests/interop/run $(BUILD)/bin '$(TORQUE_PREFIX)' '$(OTHER_TORQUE_PREFIX)'
