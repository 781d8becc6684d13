#include "remote/SystemSsh.h"

#include "base/Write.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::remote {
namespace {

// The question goes out and the answer comes back through named pipes, so no secret touches a file,
// a command line or an environment. A notice ("touch your key") waits for no answer.
constexpr std::string_view askpassScript = R"(#!/bin/sh
[ "${SSH_ASKPASS_PROMPT-}" != none ] || exit 0
printf '%s\000' "$1" >"$WEFT_ASKPASS.question"
IFS= read -r answer <"$WEFT_ASKPASS.answer" && printf '%s\n' "$answer"
)";

// Ends the master when our end of its standard input closes, even if Weft is killed.
constexpr const char* tetherScript = R"(exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" 3<&-)";
constexpr std::string_view masterReady = "weft-master-ready";

Descriptor openNamedPipe(const std::string& path) {
    // Holding both ends, we neither wait for the other side nor see it leave.
    return Descriptor(mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0 ? open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)
                                                                   : -1);
}

std::string_view textBetween(std::string_view text, std::string_view before, std::string_view anyAfter) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos)
        return {};
    text.remove_prefix(start + before.size());
    return text.substr(0, text.find_first_of(anyAfter));
}

LoginQuestion questionOfSsh(std::string_view prompt, const std::string& login) {
    LoginQuestion question{.subject = login, .prompt = printable(replaceAll(trim(prompt), "\n", " "))};
    if (prompt.starts_with("Enter passphrase for")) {
        question.kind = LoginQuestion::Kind::Passphrase;
        question.subject = textBetween(prompt, "'", "'");
    } else if (prompt.starts_with('(') && hasText(prompt, ") ")) { // "(user@host) " and the server's prompt
        question.subject = textBetween(prompt, "(", ")");
        question.kind = kindOfServerPrompt(prompt.substr(prompt.find(") ")));
    } else if (!trim(prompt).ends_with("'s password:")) {
        question.kind = kindOfServerPrompt(prompt);
    }
    return question;
}

class Askpass final : public SideChannel {
public:
    Askpass(const Attempt& attempt, Secrets& secrets, const std::string& path)
        : m_attempt(attempt), m_login(secrets, attempt.realm, attempt.deadline),
          m_questions(openNamedPipe(path + ".question")), m_answers(openNamedPipe(path + ".answer")) {}

    bool isOpen() const { return m_questions && m_answers; }
    int descriptor() const override { return m_questions.get(); }
    void onOutput() override { m_login.accepted(); }

    std::optional<std::string> onReadable() override {
        m_prompt += readAvailable(m_questions).value_or("");
        if (!m_prompt.ends_with('\0'))
            return std::nullopt;
        m_prompt.pop_back();
        const std::string prompt = std::exchange(m_prompt, {});
        const auto answer =
            prompt.starts_with("The authenticity of host") ? answerHostKey(prompt) : answerSecret(prompt);
        if (!answer)
            return answer.error().message;
        const std::string line = *answer + "\n";
        return write(m_answers.get(), line.data(), line.size()) < 0 ? std::optional(systemCause(errno)) : std::nullopt;
    }

    AttemptResult finish(Outcome outcome) {
        if (outcome.output.empty() && outcome.cause().starts_with("permission denied"))
            m_login.refused();
        return {.outcome = std::move(outcome), .unknownKey = m_unknownKey};
    }

private:
    // "... ED25519 key fingerprint is SHA256:abc.", and in newer releases "is: SHA256:abc".
    Result<std::string> answerHostKey(std::string_view prompt) {
        const std::string fingerprint = "SHA256:" + std::string(textBetween(prompt, "SHA256:", ".\r\n"));
        if (m_attempt.consent.covers(fingerprint))
            return "yes";
        const auto words = splitWords(prompt.substr(0, prompt.find(" key fingerprint")));
        m_unknownKey = {m_attempt.target.name, printable(words.back()), printable(fingerprint)};
        return fail(std::string(unknownKeyReason));
    }

    // Given no answer, ssh would send an empty password, so it is ended instead. It does skip a key.
    Result<std::string> answerSecret(std::string_view prompt) {
        const LoginQuestion question = questionOfSsh(prompt, m_attempt.config.login());
        if (auto answer = m_login.answer(question))
            return std::move(*answer);
        if (question.kind == LoginQuestion::Kind::Passphrase)
            return "";
        return fail("permission denied: it asks for a password or code, and none was accepted");
    }

    const Attempt& m_attempt;
    Secrets::Login m_login;
    Descriptor m_questions;
    Descriptor m_answers;
    std::string m_prompt;
    std::optional<UnknownHostKey> m_unknownKey;
};

} // namespace

Names plainSessionOptions() { return {"-T", "-x", "-oClearAllForwardings=yes", "-oRemoteCommand=none"}; }

Result<std::string> SystemSsh::askpassProgram() {
    std::call_once(m_askpassWritten, [this] {
        const std::scoped_lock lock(inheritanceLock()); // a child that held it open would make it "busy"
        m_askpass = m_folder.newPath().and_then([](const std::string& path) {
            return writeFile(path, askpassScript, true).map([&](const Written&) { return path; });
        });
    });
    return m_askpass;
}

Result<Names> SystemSsh::loginOptions(const Attempt& attempt, const std::string& proxy) {
    Names options = plainSessionOptions();
    options.emplace_back("-oFingerprintHash=sha256");
    if (!proxy.empty())
        options.push_back("-oProxyCommand=" + proxy);
    if (attempt.config.isOff("stricthostkeychecking")) // which would also let a changed key through
        options.emplace_back("-oStrictHostKeyChecking=accept-new");
    if (attempt.consent.trust == Trust::ThisTime) { // ssh records what it accepts in the first file
        const auto scratch = m_folder.newPath();
        if (!scratch)
            return fail(scratch.error());
        options.push_back(fmt::format(R"(-oUserKnownHostsFile={})", *scratch));
        for (const std::string& path : attempt.config.paths("userknownhostsfile"))
            options.back() += fmt::format(R"( "{}")", replaceAll(path, "%", "%%"));
    }
    return options;
}

AttemptResult SystemSsh::converse(const Attempt& attempt, const Names& command, const Request& request,
                                  std::optional<Process>& process) {
    const auto program = askpassProgram();
    const auto pipes = m_folder.newPath();
    if (!program || !pipes)
        return AttemptResult::failed((program ? pipes : program).error().text());
    Askpass askpass(attempt, m_secrets, *pipes);
    if (!askpass.isOpen())
        return AttemptResult::failed("cannot make a named pipe: " + systemCause(errno));
    Names environment{"SSH_ASKPASS=" + *program, "SSH_ASKPASS_REQUIRE=force", "WEFT_ASKPASS=" + *pipes};
    if (!std::getenv("DISPLAY"))
        environment.emplace_back("DISPLAY=none"); // before 8.4, ssh asks only when there is one
    auto started = Process::start(command, environment);
    if (!started)
        return AttemptResult::failed(started.error().message);
    process.emplace(std::move(*started));
    Outcome outcome = process->exchange(request, attempt.deadline, &askpass);
    // Before the pipes close, which a waiting ssh would take for an empty password, and try.
    if (outcome.output.empty())
        process.reset();
    return askpass.finish(std::move(outcome));
}

AttemptResult SystemSsh::run(const Attempt& attempt, const std::string& proxy, const Request& request) {
    auto options = loginOptions(attempt, proxy);
    if (!options)
        return AttemptResult::failed(options.error().message);
    options->insert(options->end(), {"-oControlMaster=no", "-oPermitLocalCommand=no", "-oLogLevel=INFO"});
    Names command = attempt.target.command(*options, proxy.empty());
    command.emplace_back(remoteShell);
    std::optional<Process> process;
    return converse(attempt, command, request, process);
}

AttemptResult SystemSsh::startMaster(const Attempt& attempt, const std::string& proxy, const std::string& socket,
                                     std::optional<Process>& master) {
    auto options = loginOptions(attempt, proxy);
    if (!options)
        return AttemptResult::failed(options.error().message);
    // Only its debugging output tells which host a failed channel was for.
    options->insert(options->end(), {"-N", "-oControlMaster=yes", "-oControlPersist=no", "-oControlPath=" + socket,
                                     "-oPermitLocalCommand=yes", fmt::format("-oLocalCommand=echo {}", masterReady),
                                     "-oLogLevel=DEBUG1"});
    Names command = attempt.target.command(*options, proxy.empty());
    command.insert(command.begin(), {"sh", "-c", tetherScript, "sh"});
    AttemptResult result = converse(attempt, command, {.endMark = masterReady, .keepInputOpen = true}, master);
    if (!hasText(result.outcome.output, masterReady))
        master.reset();
    return result;
}

} // namespace weft::remote
