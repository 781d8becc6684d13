#pragma once

#include "logs/RunLog.h"

// The fields of UCX's own lines.
namespace weft::logs {

// What follows "UCX  ERROR" or another level. Empty for the line of another program.
std::string_view ucxMessageIn(std::string_view line);
void readUcxFields(Event& event, std::string_view message);

// Names that a message lists, as an event's `detail` holds them.
Names namesInDetail(const Event& event);

} // namespace weft::logs
