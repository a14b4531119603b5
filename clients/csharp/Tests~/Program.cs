using Orrery;
using Orrery.Tests;

switch (args)
{
    case ["conformance", var folder]:
        Conformance.Run(folder);
        Console.WriteLine("ok");
        break;
    case ["flight", var tokenFile, .. var addresses]:
        new Flight(tokenFile, addresses).Run();
        break;
    case ["bench", var file]:
        Time(file);
        break;
    default:
        throw new ArgumentException("give `conformance FOLDER`, `flight TOKEN_FILE ADDRESS...` or `bench FILE`");
}

// Times the decoding and applying of each view in a file, for clients/bench.
static void Time(string file)
{
    var decoder = new ViewDecoder(30);
    var scene = new Scene();
    var timesMs = new List<double>();
    foreach (var message in File.ReadLines(file).Select(Convert.FromHexString))
    {
        var clock = System.Diagnostics.Stopwatch.StartNew();
        if (decoder.Read(message) is not View view) continue;
        scene.Apply(view);
        timesMs.Add(clock.Elapsed.TotalMilliseconds);
        scene.Advance(1.0 / 30);
    }
    timesMs.Sort();
    Console.WriteLine($"{timesMs[timesMs.Count / 2]:F2} ms, and {timesMs[timesMs.Count * 95 / 100]:F2} ms at the 95th percentile");
}
