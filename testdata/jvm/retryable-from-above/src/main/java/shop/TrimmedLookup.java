package shop;

import org.springframework.stereotype.Service;

@Service
public class TrimmedLookup extends Lookup {
    @Override
    public String find() throws Exception {
        return super.find().trim();
    }
}
