#include "Driver.h"
#include "ui/whatif/WhatIfBar.h"

#include <QApplication>
#include <QCheckBox>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTableView>
#include <QTest>
#include <QThread>

#include <fmt/format.h>

#include <ctime>

// Run by benchmarks/large_snapshot.py, which reads what it prints.
namespace weft::ui {
namespace {

// Finds the longest time for which the GUI thread could not have answered the user.
class StallMeter {
public:
    StallMeter(Driver& user, const char* activity) : m_user(user), m_activity(activity) {}

    // One key or turn of the wheel, with all that it makes the window draw.
    void step(const std::function<void()>& input) {
        QElapsedTimer wall;
        wall.start();
        const double began = threadMilliseconds();
        input();
        QApplication::processEvents();
        m_longestWall = std::max(m_longestWall, static_cast<double>(wall.nsecsElapsed()) / 1e6);
        m_longestCpu = std::max(m_longestCpu, threadMilliseconds() - began);
    }

    void type(QWidget& field, std::string_view keys) {
        constexpr int millisecondsBetweenKeys = 120;
        for (const char key : keys) {
            step([&] { key == '\b' ? QTest::keyClick(&field, Qt::Key_Backspace) : QTest::keyClick(&field, key); });
            for (int waited = 0; waited < millisecondsBetweenKeys; waited += pause)
                idle();
        }
    }

    void report() {
        QElapsedTimer catchingUp;
        catchingUp.start();
        while (!isSettled(m_user.window()))
            idle();
        idle();
        fmt::print("stall\t{}\t{:.0f}\t{:.0f}\t{}\n", m_activity, m_longestWall, m_longestCpu, catchingUp.elapsed());
    }

private:
    static constexpr int pause = 10;

    static double threadMilliseconds() {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
    }

    void idle() {
        QThread::msleep(pause);
        step([] {});
    }

    Driver& m_user;
    const char* m_activity;
    double m_longestWall = 0;
    double m_longestCpu = 0;
};

void measureScrolling(Driver& user) {
    StallMeter meter(user, "scrolling");
    auto& matrix = user.find<QTableView>("railMatrix");
    meter.step([&] { user.find<QCheckBox>("byRack").setChecked(false); });
    matrix.setCurrentIndex(matrix.model()->index(0, 0));
    meter.step([&] { QTest::keyClick(&matrix, Qt::Key_Space); });
    REQUIRE(matrix.model()->rowCount() > std::ssize(user.session().assessment()->cluster.nodes));
    QScrollBar* bar = matrix.verticalScrollBar();
    for (int percent = 0; percent <= 100; ++percent)
        meter.step([&] { bar->setValue(bar->maximum() * percent / 100); });
    for (int page = 0; page < 20; ++page)
        meter.step([&] { QTest::keyClick(&matrix, Qt::Key_PageDown); });
    meter.report();
}

void measureTyping(Driver& user, const char* activity, const char* field, std::string_view keys) {
    StallMeter meter(user, activity);
    user.settle();
    QWidget& edit = user.find(field);
    edit.setFocus();
    meter.type(edit, keys);
    meter.report();
}

// From each key until the export on screen has changed and is drawn. Every other key comes after a pause, in which the
// check of the last one has started.
void measureFollowing(Driver& user, const char* question, std::string_view keys) {
    user.settle();
    auto& edit = user.find<QLineEdit>(("answer-" + std::string(question)).c_str());
    auto& text = user.find<QPlainTextEdit>("exportText");
    edit.setFocus();
    edit.selectAll();
    for (bool pauses = false; const char key : keys) {
        const QString before = text.toPlainText();
        QElapsedTimer wall;
        wall.start();
        QTest::keyClick(&edit, key);
        while (text.toPlainText() == before) {
            REQUIRE_FALSE(isSettled(user.window()));
            QThread::msleep(1);
            QApplication::processEvents();
        }
        text.viewport()->repaint();
        fmt::print("follow\t{}\t{}\n", question, wall.elapsed());
        QTest::qWait(std::exchange(pauses, !pauses) ? 300 : 60);
    }
    user.settle();
}

} // namespace

TEST_CASE("how soon the export follows a key", "[.follows]") {
    Driver user(qgetenv("WEFT_SNAPSHOT").constData(), Driver::Models::Unwatched);
    user.turnTo("plan");
    measureFollowing(user, "account", "physics");
    measureFollowing(user, "partition", "batch");
    measureFollowing(user, "nodes", "2048");
    user.click("nextStep");
    measureFollowing(user, "name", "pretrain");
    measureFollowing(user, "command", "train.py");
    measureFollowing(user, "time", "1440");
    measureFollowing(user, "image", "torch2");
}

TEST_CASE("the longest stalls of the window", "[.stalls]") {
    Driver user(nullptr, Driver::Models::Unwatched);
    StallMeter opening(user, "opening");
    opening.step([&] { user.session().open(qEnvironmentVariable("WEFT_SNAPSHOT")); });
    opening.report();
    REQUIRE(user.session().assessment());
    user.showRails();
    measureScrolling(user);
    measureTyping(user, "filtering", "nodeFilter", "dgx0012\b\b\b\b[00100-00900]\b\b\b\b\b\b\b\b\b\b\b\b\b\b\b\b");
    user.trigger("whatIf");
    measureTyping(user, "typing a what-if", "whatIfPorts", "dgx00012:mlx5_4");
    user.trigger("whatIf");
    user.window().workspace().showPage(qs("plan"));
    user.clickCell("steps", 1, 0);
    measureTyping(user, "typing in the wizard", "answer-nccl", "2.18\b\b21\b\b27");
}

// From the last key of each text until the choices are drawn. The rules of the one before have started by then.
TEST_CASE("how soon the what-if follows a key", "[.follows]") {
    Driver user(qgetenv("WEFT_SNAPSHOT").constData(), Driver::Models::Unwatched);
    user.trigger("whatIf");
    const auto* bar = user.window().workspace().findChild<WhatIfBar*>();
    const std::array<std::array<const char*, 3>, 4> typed{{{"whatIfPorts", "dgx00012:mlx5_", "03456"},
                                                           {"whatIfVariables", "NCCL_IB_GID_INDEX=", "01234"},
                                                           {"whatIfVariables", "NCCL_P2P_DISABLE=", "10101"},
                                                           {"whatIfVariables", "UCX_IB_GID_INDEX=", "01234"}}};
    for (const auto& [field, start, keys] : typed) {
        auto& edit = user.find<QLineEdit>(field);
        for (const char key : std::string_view(keys)) {
            const auto before = bar->supposed()->whatIf;
            QElapsedTimer wall;
            wall.start();
            edit.setText(qs(start + std::string(1, key)));
            while (bar->isBehind()) {
                QThread::msleep(1);
                QApplication::processEvents();
            }
            user.find<QTableView>("railMatrix").viewport()->repaint();
            fmt::print("follow\twhat if {}\t{}\n", start, wall.elapsed());
            REQUIRE(bar->supposed()->whatIf != before);
            QTest::qWait(400);
        }
        edit.clear();
        user.settle();
    }
}

} // namespace weft::ui
