// Price files as platforms and spreadsheets save them.
#include <gmock/gmock.h>

#include <format>

#include "publisher/app/prices/bars.hpp"

namespace loom::test {
namespace {

using namespace std::chrono;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr sys_days day = 2024y / March / 12;

/// Every file below holds these two, which open at 1230 and 1234.5.
std::vector<Bar> two_bars(BarTime first = day, BarTime second = day + days(1)) {
  return {{first, 1240.25, 1228, 1234.5}, {second, 1251, 1233.75, 1250}};
}

TEST(Prices, DailyFilesOfEachSourceGiveTheSameBars) {
  for (const char* file : {
           // Yahoo: the download, yfinance, and the page pasted
           "Date,Open,High,Low,Close,Adj Close,Volume\n2024-03-11,null,null,null,null,null,null\n"
           "2024-03-12,1230,1240.25,1228,1234.5,9,7\n2024-03-13,1234.5,1251,1233.75,1250,9,7\n",
           "Price,Close,High,Low,Open,Volume\nTicker,A,A,A,A,A\nDate,,,,,\n"
           "2024-03-12,1234.5,1240.25,1228,1230,7\n2024-03-13,1250,1251,1233.75,1234.5,7\n",
           "Date\tOpen\tHigh\tLow\tClose*\tAdj Close**\nMar 13, "
           "2024\t1,234.50\t1,251.00\t1,233.75\t1,250.00\t9\n"
           "Mar 13, 2024\t0.24 Dividend\nMar 12, 2024\t1,230.00\t1,240.25\t1,228.00\t1,234.50\t9\n*Adjusted "
           "for splits\n",
           // Investing.com, in English and German
           "\xEF\xBB\xBF\"Date\",\"Price\",\"Open\",\"High\",\"Low\",\"Vol.\"\n"
           "\"03/13/2024\",\"1,250.00\",\"1,234.50\",\"1,251.00\",\"1,233.75\",\"1.2K\"\n"
           "\"03/12/2024\",\"1,234.50\",\"1,230.00\",\"1,240.25\",\"1,228.00\",\"\"\n",
           "\"Datum\",\"Zuletzt\",\"Eröffn.\",\"Hoch\",\"Tief\"\n\"13.03.2024\",\"1.250,00\",\"1.234,50\","
           "\"1.251,00\",\"1.233,75\"\n"
           "\"12.03.2024\",\"1.234,50\",\"1.230,00\",\"1.240,25\",\"1.228,00\"\n",
           // Nasdaq
           "Date, Close/Last, Volume, Open, High, Low\n03/13/2024, $1250, 7, $1234.5, $1251, $1233.75\n"
           "03/12/2024, $1234.5, 7, $1230, $1240.25, $1228\n",
           // Stooq
           "Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie\n2024-03-12,1230,1240.25,1228,1234.5\n2024-03-13,"
           "1234.5,1251,1233.75,1250",
           // With no header, and an open missing
           "2024-03-12,#N/A,1240.25,1228,1234.5\n2024-03-13,1234.5,1251,1233.75,1250\n",
           // NinjaTrader
           "20240312;1230;1240.25;1228;1234.5;7\r\n20240313;1234.5;1251;1233.75;1250;7\r\n",
           // Excel: French in Windows-1252, Swiss with a title and a total, and serial dates from an old Mac
           "sep=;\nDate;Ouverture;Plus haut;Plus bas;Cl\xF4ture\n12-mars-24;1\xA0"
           "230;1\xA0"
           "240,25;1\xA0"
           "228;1\xA0"
           "234,5 \x80\n;;;;\n"
           "13-mars-24;1\xA0"
           "234,5;1\xA0"
           "251;1\xA0"
           "233,75;1\xA0"
           "250 \x80\n",
           "Kurse, Stand 14.03.2024;;;\n\n;Datum;Hoch;Tief;Schluss\n;12.3.24;1’240.25;1’228;CHF 1’234.50\n"
           ";13.3.24;1'251;1'233.75;CHF 1'250.00\n;Mittel;1245;1230;1242\n",
           "45363,1230,1240.25,1228,1234.5\r45364,1234.5,1251,1233.75,1250\r",
           // A header in no known language, and a row twice
           "日付,始値,高値,安値,終値\n2024年3月12日,1230,1240.25,1228,1234.5\n2024年3月13日,1234.5,1251,1233."
           "75,1250\n"
           "2024年3月13日,1234.5,1251,1233.75,1250\n",
       }) {
    SCOPED_TRACE(file);
    EXPECT_NO_THROW(EXPECT_EQ(parse_prices(file), two_bars()));
  }
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a file can be longer than a line
TEST(Prices, IntradayFilesOfEachSourceGiveTheSameBars) {
  const std::string metatrader_5 =
      "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\r\n2024.03.12\t09:30:00\t1230\t1240."
      "25\t1228\t1234.5\t7\r\n"
      "2024.03.12\t13:00:00\t1234.5\t1251\t1233.75\t1250\t7\r\n";
  std::string utf_16 = "\xFF\xFE";
  for (const char c : metatrader_5) utf_16 += {c, '\0'};
  for (const std::string& file : std::vector<std::string>{
           metatrader_5,
           utf_16,
           // MetaTrader 4
           "2024.03.12,09:30,1230,1240.25,1228,1234.5,7\n2024.03.12,13:00,1234.5,1251,1233.75,1250,7\n",
           // TradingView
           "time,open,high,low,close,MA\n1710235800,1230,1240.25,1228,1234.5,NaN\n1710248400,1234.5,1251,"
           "1233.75,1250,3\n",
           // Binance, which changed from milliseconds to microseconds
           "1710235800000,1230,1240.25,1228,1234.5,7,1710235859999,1\n1710248400000000,1234.5,1251,1233.75,"
           "1250,7,1710248459999999,1\n",
           "open_time,open,high,low,close,volume,close_time\n1710235800000,1230,1240.25,1228,1234.5,7,"
           "1710235859999\n"
           "1710248400000,1234.5,1251,1233.75,1250,7,1710248459999\n",
           // Stooq, the second as a spreadsheet saves it again
           "A.US,5,20240312,093000,1230,1240.25,1228,1234.5,7\nA.US,5,20240312,130000,1234.5,1251,1233.75,"
           "1250,7\n",
           "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>\nA.US,5,20240312,93000,1230,1240.25,"
           "1228,1234.5\n"
           "A.US,5,20240312,130000,1234.5,1251,1233.75,1250\n",
           // Dukascopy
           "Local time,Open,High,Low,Close\n12.03.2024 10:30:00.000 GMT+0100,1230,1240.25,1228,1234.5\n"
           "12.03.2024 14:00:00.000 GMT+0100,1234.5,1251,1233.75,1250\n",
           // NinjaTrader
           "20240312 093000;1230;1240.25;1228;1234.5;7\n20240312 130000;1234.5;1251;1233.75;1250;7\n",
       }) {
    SCOPED_TRACE(file);
    EXPECT_NO_THROW(EXPECT_EQ(parse_prices(file), two_bars(day + 9h + 30min, day + 13h)));
  }
}
// NOLINTEND(bugprone-suspicious-missing-comma)

TEST(Prices, EverySpellingOfAMomentIsThatMoment) {
  for (const char* date :
       {"2024-03-13T14:05:00Z", "2024-03-13 09:05:00-05:00", "2024/3/13 14:05", "3/13/24 2:05 PM",
        "13/03/2024 2:05:00 p.m.", "13. März 2024 14:05 Uhr", "Wednesday, March 13th, 2024 14:05",
        "Wed Mar 13 14:05:00 2024", "13-Mar-24 14:05", "13 de marzo de 2024 14:05", "13.3.2024 14.05.00",
        "202403131405", "20240313T140500", "45364,5868056", "1710338700.0"}) {
    SCOPED_TRACE(date);
    EXPECT_NO_THROW(EXPECT_THAT(parse_prices(std::format("Date;Close\n{};7\n", date)),
                                ElementsAre(Bar{day + days(1) + 14h + 5min, 7, 7, 7})));
  }
}

TEST(Prices, WhatOneCellLeavesOpenTheOthersSettle) {
  EXPECT_EQ(parse_prices("01/02/2024,5\n02/02/2024,5\n01/03/2024,5\n").at(0).time,
            sys_days(2024y / February / 1));
  EXPECT_EQ(parse_prices("Date;Close;Change\n12.03.2024;1.234;0,5%\n").at(0).close, 1234);
  EXPECT_EQ(parse_prices("Date;Close\n12.03.2024;1.234\n13.03.2024;1.23\n").at(0).close, 1.234);
  EXPECT_EQ(parse_prices("<DATE>\t<CLOSE>\n2024.03.12\t145.123\n").at(0).close, 145.123);
}

TEST(Prices, RefusalsNameTheLineTheValueAndTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Date,Close\n\n01/02/2024,5\n01/03/2024,6\n",
       "line 3: '01/02/2024' could have the day or the month first"},
      {"Date,Close\n13/02/2024,5\n02/14/2024,6\n",
       "line 3: '02/14/2024' has its day and month in another order"},
      {"Date,Close\n2024-02-30,5\n2024-03-01,6\n",
       "line 2: '2024-02-30' is not a date; write it as YYYY-MM-DD"},
      {"Date;Close\n12.03.2024;1.234\n", "line 2: '1.234' could have a decimal mark or a thousands mark"},
      {"Date;Close\n2024-03-12;1.5\n2024-03-13;1,5\n", "line 3: '1,5' does not have '.' as its decimal mark"},
      {"Date,Close\n2024-03-12,1,234.5\n", "line 2: '234.5' is past the table's 2 columns"},
      {"Date,Close\n2024-03-12,5\n2024-03-13,#REF!\n", "line 3: '#REF!' in column 2 is not a price"},
      {"Date,Close\n2024-03-12,5\n2024-03-13,1.5K\n", "line 3: '1.5K' in column 2 is not a price"},
      {"Date,Close\n2024-03-12,-37.6\n", "line 2: '-37.6' is not above zero"},
      {"Date,High,Low,Close\n2024-03-12,4,6,5\n", "line 2: '4' is a high below its low"},
      {"Date,Close\n2024-03-12,5\n2024-03-12,6\n", "line 3: '2024-03-12' is also on line 2"},
      {"2024-03-12,5,700\n", "line 1: '5' may or may not be the close; add a header"},
      {"2024-03-12,5,5,6,4\n", "are not the open, high, low and close"},
      {"2024-03-12,5,6,3,4\n2024-03-13,7,8,4,5\n", "are not the open, high, low and close"},
      {"name,age\nAda,36\n", "no line has a date and a price"},
      {"\n\n", "it is empty"},
      {std::string("PK\3\4\0", 5), "it is not text"},
      {std::string((64 << 20) + 1, '\n'), "over 64 MiB"},
  };
  for (const auto& [file, words] : cases)
    EXPECT_THAT([&] { parse_prices(file); }, ThrowsMessage<std::runtime_error>(HasSubstr(words)));
  EXPECT_THAT([] { read_prices("/none.csv"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("/none.csv: No such file")));
  EXPECT_THAT([] { read_prices("/"); }, ThrowsMessage<std::runtime_error>(HasSubstr("Is a directory")));
}

TEST(Prices, SummaryIsOneLine) {
  EXPECT_EQ(summary_of(two_bars()),
            "2 bars from 2024-03-12 00:00:00 to 2024-03-13 00:00:00; last close 1250, mean close 1242.25, "
            "mean range 14.75");
}

}  // namespace
}  // namespace loom::test
