#pragma once

#include "remote/Prompts.h"

class QDialog;
class QWidget;

// Each opens a dialog and returns it. `answer` is called once, when it closes, however it closes.
namespace weft::ui {

QDialog* askAboutHostKeys(QWidget* parent, const std::vector<UnknownHostKey>& keys,
                          const std::function<void(Trust)>& answer);
QDialog* askForSecret(QWidget* parent, const LoginQuestion& question,
                      const std::function<void(std::optional<std::string>)>& answer);
QDialog* askAboutAllocation(QWidget* parent, const std::string& request, const std::function<void(bool)>& answer);

} // namespace weft::ui
