#pragma once

#include "ui/shell/ClusterCommands.h"

namespace weft::ui {

// A column for each snapshot of a saved cluster, with its nodes by status. A click compares with that one, and a
// double click opens it. It is hidden until there are two.
class Timeline : public QWidget {
public:
    Timeline(Session& session, ClusterCommands& commands);

    // Of Session::history().
    QRect placeOf(std::size_t moment) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    const Moment* momentAt(const QPoint& point) const;
    // The one that the work list is compared with; null if none of them.
    const Moment* compared() const;
    void compareWith(const Moment* moment);
    void open(const Moment* moment);

    Session& m_session;
    ClusterCommands& m_commands;
};

} // namespace weft::ui
