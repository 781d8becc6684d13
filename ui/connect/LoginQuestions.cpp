#include "ui/connect/LoginQuestions.h"

#include "ui/connect/LoginDialogs.h"

namespace weft::ui {

Prompts dialogPrompts(QWidget* owner, const std::stop_token& stop) {
    return {[owner, stop](const std::vector<UnknownHostKey>& keys) {
                return askOnGuiThread<Trust>(
                    owner, stop, [owner, keys](const auto& take) { return askAboutHostKeys(owner, keys, take); });
            },
            [owner, stop](const LoginQuestion& question) {
                return askOnGuiThread<std::optional<std::string>>(
                    owner, stop, [owner, question](const auto& take) { return askForSecret(owner, question, take); });
            }};
}

} // namespace weft::ui
