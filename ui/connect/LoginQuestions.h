#pragma once

#include "remote/Prompts.h"

#include <QDialog>
#include <QPointer>

#include <condition_variable>
#include <stop_token>

// Questions of background work. Each opens its dialog over `owner`, which must outlive the work, and blocks the calling
// thread until the user answers. A stop closes the dialog, and counts as a refusal.
namespace weft::ui {

// `open` is given what to call with the answer, and returns its dialog.
template <class Answer, class Open>
Answer askOnGuiThread(QWidget* owner, const std::stop_token& stop, const Open& open) {
    struct Pending {
        std::mutex mutex;
        std::condition_variable_any answered;
        std::optional<Answer> answer;
        QPointer<QDialog> dialog; // touched only on the GUI thread
    };
    const auto pending = std::make_shared<Pending>();
    const auto take = [pending](Answer answer) {
        const std::scoped_lock lock(pending->mutex);
        pending->answer.emplace(std::move(answer));
        pending->answered.notify_all();
    };
    const auto show = [pending, open, take, stop] {
        if (!stop.stop_requested())
            pending->dialog = open(take);
    };
    const auto close = [pending] {
        if (pending->dialog)
            pending->dialog->reject();
    };
    QMetaObject::invokeMethod(owner, show, Qt::QueuedConnection);
    std::unique_lock lock(pending->mutex);
    if (!pending->answered.wait(lock, stop, [&] { return pending->answer.has_value(); }))
        QMetaObject::invokeMethod(owner, close, Qt::QueuedConnection);
    return pending->answer.value_or(Answer{});
}

Prompts dialogPrompts(QWidget* owner, const std::stop_token& stop);

} // namespace weft::ui
