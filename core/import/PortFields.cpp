#include "import/PortFields.h"

namespace weft::paste {

std::optional<Field> fieldOf(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos)
        return std::nullopt;
    return Field{lower(trim(line.substr(0, colon))), trim(line.substr(colon + 1))};
}

void PortCursor::enterDevice(std::string_view name) {
    m_draft.hca(name);
    if (m_devices.empty() || m_devices.back() != name)
        m_devices.emplace_back(name);
    m_port = 0;
    m_lost = false;
    m_deviceKeys.clear();
    m_portKeys.clear();
}

void PortCursor::enterPort(std::optional<int> number) {
    m_lost = m_lost || !number || *number <= m_port;
    if (m_lost)
        return;
    m_port = *number;
    m_portKeys.clear();
    m_draft.port(m_devices.back(), m_port);
}

Hca* PortCursor::device(const std::string& key) {
    m_lost = m_lost || !m_deviceKeys.insert(key).second;
    return m_lost ? nullptr : &m_draft.hca(m_devices.back());
}

Port* PortCursor::port(const std::string& key) {
    constexpr int lastPort = 255;
    if (m_port == 0)
        enterPort(1);
    else if (m_portKeys.contains(key)) // the next port of this device, or else of one whose heading is missing
        enterPort(m_showsAllDevices && m_port < lastPort ? std::optional(m_port + 1) : std::nullopt);
    m_portKeys.insert(key);
    return m_lost ? nullptr : &m_draft.port(m_devices.back(), m_port);
}

} // namespace weft::paste
