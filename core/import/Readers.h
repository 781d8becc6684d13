#pragma once

#include "import/Scan.h"

namespace weft::paste {

// A reader takes the lines of its tool from the scan's position on, or returns nothing and takes none.
// It is also called once on a block with no output, which for some commands means "there are none".
using Reader = std::optional<Reading>(Scan&);

Reader readShowGids, readIbvDevinfo, readIbvDevices, readIbstat, readIbstatus, readIbdev2netdev, readRdmaLink,
    readRdmaSystem, readIpAddress, readIpRoute, readIpRule, readNvidiaTopology, readNvidiaList, readNvidiaTable,
    readRocmSmi, readLspci, readLspciTree, readLsmod, readMemlock, readSharedMemory, readQualityOfService, readSysfs,
    readDeviceFiles, readSysctl, readSystemFact, readUcxVersion, readTopologyXml, readJsonDocument, readNvidiaQuery,
    readLostGpu, readReportedGpus, readAmdSmiTable, readXgmiStatus, readSystemctl, readBonding, readImexChannels,
    readLldp;

bool isKnownProgram(std::string_view name);

struct PlacedReading {
    Reading reading;
    std::string file;
    int line = 0;
};

// Accounts for every line: each stretch is read into `draft` or skipped with a reason.
Result<std::vector<PlacedReading>> readBlock(const Block& block, Draft& draft);

} // namespace weft::paste
