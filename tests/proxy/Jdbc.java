import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** Prints what the driver sees. From a statement's fifth run it is named, and gets binary results. */
public class Jdbc {
  static final String SQL =
      "SELECT c.name, count(*), sum(total / ?) FROM orders o JOIN customer c ON c.id = o.customer"
          + " WHERE region = ? AND name <> ? AND day > ? GROUP BY c.name ORDER BY c.name";

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      for (boolean autoCommit : new boolean[] {true, false}) {
        connection.setAutoCommit(autoCommit);
        try (PreparedStatement statement = connection.prepareStatement(SQL)) {
          for (int run = 8; run >= 0; run--) {
            statement.setFetchSize(run % 2 * 3);
            print(statement, run);
          }
        }
      }
    }
  }

  static void print(PreparedStatement statement, int number) throws SQLException {
    statement.setInt(1, number);
    statement.setLong(2, number);
    statement.setString(3, "name 3");
    statement.setDate(4, Date.valueOf("2024-06-01"));
    try (ResultSet rows = statement.executeQuery()) {
      ResultSetMetaData columns = rows.getMetaData();
      System.out.println(columns.getTableName(1) + " " + columns.getColumnTypeName(3));
      while (rows.next()) {
        System.out.println(rows.getString(1) + " " + rows.getLong(2) + " " + rows.getBigDecimal(3));
      }
    } catch (SQLException error) {
      System.out.println(error.getSQLState() + " " + error.getMessage());
    }
  }
}
