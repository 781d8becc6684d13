#pragma once

#include "import/Scan.h"

namespace weft::paste {

struct Field {
    std::string key; // in lower case
    std::string_view value;
};

// A line of the form "key: value".
std::optional<Field> fieldOf(std::string_view line);

// Tells which port a field belongs to, in output that lists devices, their ports and the ports' fields,
// even when grep has removed some of the headings.
class PortCursor {
public:
    // `showsAllDevices`: no device's heading can have been removed.
    PortCursor(Draft& draft, bool showsAllDevices) : m_draft(draft), m_showsAllDevices(showsAllDevices) {}

    void enterDevice(std::string_view name);
    void enterPort(std::optional<int> number);
    // Each is null when the field may belong to a device whose heading is missing.
    Hca* device(const std::string& key);
    Port* port(const std::string& key);

    const Names& devices() const { return m_devices; }
    int portNumber() const { return m_port; }
    bool hasSeen(const std::string& key) const { return m_portKeys.contains(key); }

private:
    Draft& m_draft;
    bool m_showsAllDevices;
    Names m_devices;
    int m_port = 0;
    bool m_lost = true;
    std::set<std::string> m_deviceKeys;
    std::set<std::string> m_portKeys;
};

} // namespace weft::paste
