#pragma once

#include "support/Catch.h"
#include "support/Fixtures.h"
#include "ui/shell/MainWindow.h"
#include "ui/widgets/Words.h"

#include <QMessageBox>
#include <QString>
#include <QTimer>
#include <QWidget>

#include <deque>

class QDialog;
class QKeySequence;

namespace weft::ui {

// A real window with throwaway settings, worked as a user would. Widgets are found by their object names.
// Without QT_QPA_PLATFORM it is drawn off screen.
class Driver {
public:
    // Qt's model tester reads every cell again on each change, which a benchmark must not count.
    enum class Models : std::uint8_t { Watched, Unwatched };

    explicit Driver(const char* source = nullptr, Models models = Models::Watched);
    ~Driver();

    MainWindow& window() { return *m_window; }
    Session& session() { return m_window->session(); }
    const test::TemporaryFolder& folder() const { return m_folder; }

    // The one that is on screen, waiting for it if need be.
    template <class Widget = QWidget> Widget& find(const char* name) {
        return dynamic_cast<Widget&>(findVisible(name));
    }
    bool shows(const char* name) const { return visible(name) != nullptr; }
    std::string words(const char* label);
    // A table's rows, with " | " between cells and a row's mark in front.
    Names rows(const char* table);

    void click(const char* name);
    void clickCell(const char* table, int row, int column);
    void type(const char* name, const QString& text);
    void choose(const char* comboBox, const QString& text);
    void press(const QKeySequence& keys);
    void trigger(const char* action);
    // In a workspace of its own, unless the one in front has no cluster.
    void open(const std::string& source);
    void turnTo(const char* page);
    void showRails();
    void clickTile(const std::string& node);
    // Quits, and starts again with the same settings and saved clusters.
    void restart();
    void drop(const Names& paths);

    // Queue what to do with the next modal dialog, which blocks whatever opens it.
    void willChooseFile(const std::string& path);
    void willAnswer(QMessageBox::ButtonRole role);

    void waitUntil(const std::function<bool()>& condition);
    void settle();
    // Saves the active window to $WEFT_PICTURES/name.png, if that is set.
    void photograph(const char* name);

private:
    QWidget* visible(const char* name) const;
    QWidget& findVisible(const char* name);
    void answerDialog();
    void start();

    Models m_models;
    test::TemporaryFolder m_folder;
    std::unique_ptr<MainWindow> m_window;
    std::unique_ptr<QTimer> m_watcher;
    std::deque<std::function<void(QDialog&)>> m_replies;
    Names m_surprises;
};

} // namespace weft::ui
