#pragma once

#include "remote/Prompts.h"

#include <stop_token>
#include <thread>

namespace weft::cli {

// While it lives, Ctrl-C, SIGTERM and SIGHUP request a stop instead of ending the program.
// Make it before any other thread.
class Interrupts {
public:
    Interrupts();
    Interrupts(const Interrupts&) = delete;
    Interrupts& operator=(const Interrupts&) = delete;
    ~Interrupts();

    std::stop_token token() const { return m_source.get_token(); }
    // The latest was Ctrl-C, so someone is there to be asked.
    static bool cameFromKeyboard();

private:
    std::stop_source m_source;
    std::jthread m_listener;
};

// Asks on the terminal, or else through $SSH_ASKPASS as ssh would. No value when neither is there,
// at the end of input, or after a stop.
std::optional<std::string> askUser(const std::string& prompt, bool echo, const std::stop_token& stop);

Trust askAboutHostKeys(const std::vector<UnknownHostKey>& keys, const std::stop_token& stop);

} // namespace weft::cli
