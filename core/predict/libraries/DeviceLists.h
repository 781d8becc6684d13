#pragma once

#include "predict/libraries/LibraryUse.h"
#include "predict/nccl/NameList.h"

// The lists that narrow a library's devices. A device must pass them all.
namespace weft {

struct DeviceList {
    const DeviceSource* source = nullptr;
    std::string name; // of the variable or option, as a message gives it
    Span where;
    std::string text;
    NameList names;
    std::string doubt; // why its names are not known
    bool isMap = false;
    bool isMalformed = false;
};

// Those that the job gives.
std::vector<DeviceList> deviceListsOf(const LibraryUse& use, const View& view);

// `devices` is written as for NCCL_IB_HCA, with whole names.
std::string spellDevices(ListSyntax syntax, std::string_view devices);
// The change that makes `list` hold these names.
Change changeTo(const DeviceList& list, const Job& job, const std::string& names);
// What all their names start with, before any digit: "ibp".
std::string stemOfDevices(std::string_view devices);

} // namespace weft
