#pragma once

#include "ui/session/Session.h"

#include <QLineEdit>

namespace weft::ui {

// The session's one filter. It is red while its text is wrong, and then says why.
class FilterField : public QLineEdit {
public:
    explicit FilterField(Session& session);

    // Why it is wrong, or how many nodes it hides; empty if neither.
    QString remark() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Session& m_session;
};

} // namespace weft::ui
