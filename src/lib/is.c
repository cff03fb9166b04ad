#include "is.h"

void is_write_command(GString *out, enum is_command command)
{
    dis_write_unsigned(out, DIS_PROTOCOL_IS);
    dis_write_unsigned(out, IS_VERSION);
    dis_write_unsigned(out, command);
}

void is_write_mom_header(GString *out, enum is_command command, uint16_t service_port, uint16_t manager_port)
{
    is_write_command(out, command);
    dis_write_unsigned(out, service_port);
    dis_write_unsigned(out, manager_port);
}
